#include "datasets/generators/vocabulary.h"

#include <absl/strings/str_split.h>

namespace memberbench {
namespace {

constexpr const char* kGivenNames =
    "alex john david maria chris anna mike daniel james sam ali wei sarah max tom ben laura paul "
    "mark emma jose kevin ahmed nick julia andrew matt li ryan sofia peter lucas eric kate omar "
    "jack leo nina ivan adam lisa carlos amy rahul josh elena luis jan tim mia yuki jason priya "
    "marco olga brian eva juan hana steve amit zoe pedro chen lena victor aisha jake sara igor "
    "noah rosa felix mei oscar ana diego ella hugo fatima liam ines arjun lily pablo maya kenji "
    "chloe dmitri grace jorge lucy hassan ruth tariq clara minh irene sven nadia andre vera raj "
    "alice bruno dana emre freya goran helen ian jade kofi lara mateo nora owen paula quinn rita "
    "simon tara umar viola will xin yara zach anders bella caleb daria ethan fiona gabriel hiro "
    "isabel jonas karim leila magnus natalia oliver pavel rafael sanjay thomas uma vikram wendy "
    "yusuf zara amara bogdan camila deepak esther farid giulia henrik imani jin katya lars";

constexpr const char* kSurnames =
    "smith lee wang kim garcia chen brown singh jones li silva khan miller zhang kumar davis liu "
    "nguyen lopez wilson park patel martin taylor santos ali white yang moore clark perez wu hall "
    "young king sharma costa green adams baker tran ivanov rossi muller sato cruz hill diaz scott "
    "torres evans reed cook gupta ward gray ross wood bell novak meyer tanaka cohen reyes price "
    "hansen fischer dubois popov lima shah ito berg weber romano castro yilmaz kaya okafor mensah "
    "nowak horvat larsen moreau suzuki ortiz walsh kelly murphy fox stone hunt lane marsh frost "
    "bauer klein ricci ferrari petrov sokolov das rao nair choi jung pham le abdi osei haddad "
    "jensen lind virtanen kovacs rocha vega rios soto dunn hayes webb burke doyle shaw grant";

constexpr const char* kAdjectives =
    "dark blue red little big cool happy crazy black lazy silent super wild lucky mad tiny green "
    "cosmic golden sleepy quiet swift brave frozen neon retro sunny salty fuzzy iron lost royal "
    "silver hidden electric purple rapid mighty shy sweet grumpy lunar solar misty rusty spicy "
    "urban velvet witty amber bold calm dusty eager fancy gentle hollow icy jolly keen lone merry "
    "noble odd pale rogue stormy toxic vivid warm zesty arctic bitter clever dizzy epic feral";

constexpr const char* kNouns =
    "wolf cat dragon fox ninja star panda code tiger bear ghost moon king shadow pixel gamer fire "
    "bird dog storm knight angel coffee rider hunter byte owl wizard sky lion duck robot rose "
    "queen cloud monkey pirate raven river ocean cookie frog blade comet falcon otter taco mango "
    "viper rocket stone leaf snow spark shark penguin koala lemon maple noodle orbit pepper quest "
    "rabbit sloth turtle unicorn valley walrus yeti zebra acorn badger cactus daisy ember fern "
    "goblin heron island jaguar kiwi lotus meadow nebula onion peach quartz ranger sailor toast "
    "vortex waffle anchor beetle candle drum engine forest garden hammer jelly kettle lantern";

constexpr const char* kLeadIns = "the its mr im real x dj iam hey just not dr miss lil sir my";
constexpr const char* kSignOffs = "dev x hq tv art yt io pro lab uk jr xo app bot codes music";

constexpr const char* kOnsets = "m k s r l n t d b v j z h p f g sh ch y w br tr kr st c fl th q x";
constexpr const char* kVowels = "a i o e u a y ai ee ou ia oo ei";
constexpr const char* kCodas = "n r s l x k m t sh z ng d th v";

Vocabulary::Words split(const char* text) {
  Vocabulary::Words words;
  for (const auto word : absl::StrSplit(text, ' ')) words.emplace_back(word.data(), word.size());
  return words;
}

}  // namespace

const Vocabulary& vocabulary() {
  static const Vocabulary words{split(kGivenNames), split(kSurnames), split(kAdjectives),
                                split(kNouns),      split(kLeadIns),  split(kSignOffs),
                                split(kOnsets),     split(kVowels),   split(kCodas)};
  return words;
}

}  // namespace memberbench
