#include "benchmarks/catalog/catalog.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "benchmarks/catalog/pair.h"
#include "benchmarks/catalog/parameter_values.h"
#include "benchmarks/system/standard_streams.h"
#include "benchmarks/system/system_files.h"
#include "datasets/input_error.h"

namespace memberbench {
namespace {

const std::string& name_of(const Listing& listing) { return listing.contender.name; }

bool in_group(const Listing& listing, std::string_view group, KeyType key_type) {
  if (group == "all") return true;
  if (group == "default")
    return listing.by_default || (listing.by_default_with_key_type && key_type != KeyType::text);
  if (listing.is_store) return group == "stores";
  return group == "memory" || (group == "filters" && !listing.contender.exact) ||
         (group == "ours" && listing.origin == Origin::ours);
}

}  // namespace

Contender load_store(const std::string& module, const std::string& name,
                     const std::string& family) {
  // Otherwise libmongoc maps a file in /dev/shm as it loads, and crashes if that is full.
  setenv("MONGOC_DISABLE_SHM", "1", 1);
  void* handle = dlopen((library_folder() / "stores" / (module + ".so")).c_str(), RTLD_NOW);
  if (void* maker = handle == nullptr ? nullptr : dlsym(handle, ("store_" + name).c_str()))
    return (*static_cast<const ContenderMaker*>(maker))(name, family);
  say(std::string("run_bench: ") + dlerror());
  return {name, family};
}

Catalog::Catalog(std::vector<Listing> builtin, const Contenders& extra)
    : listings_(std::move(builtin)) {
  for (const Contender& contender : extra) {
    if (std::ranges::count(listings_, contender.name, name_of) > 0)
      throw InputError(fmt::format("two contenders are named '{}'", contender.name));
    // It goes at the end of its family, so that tables stay grouped.
    const auto last = std::ranges::find(listings_.rbegin(), listings_.rend(), contender.family,
                                        [](const Listing& each) { return each.contender.family; });
    listings_.insert(
        last == listings_.rend() ? listings_.end() : last.base(),
        {.contender = contender, .load = [contender](auto&&...) { return contender; }});
  }
}

// Returns the number of listings for a pair, or for a name that is not listed.
std::size_t Catalog::position(std::string_view name) const {
  // A listed name may itself hold colons, as in "std::set:load=1".
  const std::string_view listed =
      name.substr(0, name.find('=') == name.npos ? name.npos : name.rfind(':', name.find('=')));
  if (name.find('+') != name.npos) return listings_.size();
  return std::ranges::find(listings_, listed, name_of) - listings_.begin();
}

ConfiguredContender Catalog::configure(std::string_view name) const {
  if (position(name) == listings_.size())
    throw InputError(
        fmt::format("unknown structure '{}'; 'run_bench list' names them all, and a parameter is "
                    "given as NAME:PARAMETER=VALUE",
                    name));
  const Listing& listing = listings_[position(name)];
  const Contender& listed = listing.contender;
  ConfiguredContender contender{listing.load ? listing.load(listed.name, listed.family) : listed};
  contender.description = listed.description;
  contender.origin = listing.origin;
  contender.is_store = listing.is_store;
  if (!contender.is_available()) {
    contender.name = name;
    contender.exact = listed.exact;
    contender.missing = listing.load ? "its client library could not be loaded" : listing.missing;
    return contender;
  }
  set_parameters(contender, name.substr(listed.name.size()));
  contender.values.values[kKeyWidthParameter] = std::to_string(key_width);
  if (listing.is_store) {
    const auto url = servers.urls.find(listing.server);
    contender.values.values[kUrlParameter] = url == servers.urls.end() ? "" : url->second;
    contender.values.values[kRoomParameter] = servers.room ? std::to_string(*servers.room) : "";
  }
  return contender;
}

ConfiguredContender Catalog::find(const std::string& name) const {
  const std::size_t plus = name.find('+');
  if (plus == name.npos) return configure(name);
  const ConfiguredContender filter = configure(name.substr(0, plus));
  return pair_of(filter, configure(name.substr(plus + 1)));
}

std::vector<ConfiguredContender> Catalog::select(const std::vector<std::string>& names,
                                                 const std::vector<double>& rates,
                                                 KeyType key_type) const {
  std::vector<ConfiguredContender> chosen;
  const auto add_once = [&](const ConfiguredContender& contender) {
    if (std::ranges::count(chosen, contender.name, &Contender::name) == 0)
      chosen.push_back(contender);
  };
  const auto add = [&](const std::string& name) {
    const ConfiguredContender contender = find(name);
    const bool has_rate = contender.is_available() && (!contender.exact || contender.filter);
    if (rates.size() < 2 || !has_rate || contender.fpr) return add_once(contender);
    const std::size_t filter_end = std::min(name.find('+'), name.size());
    for (const double rate : rates)
      add_once(find(std::string(name).insert(filter_end, fmt::format(":fpr={}", rate))));
  };
  for (const std::string& name : names) {
    const auto is_member = [&](const Listing& listing) {
      return in_group(listing, name, key_type);
    };
    if (std::ranges::none_of(listings_, is_member)) add(name);
    for (const Listing& listing : listings_) {
      if (is_member(listing)) add(listing.contender.name);
    }
  }
  std::ranges::stable_sort(chosen, {},
                           [this](const Contender& each) { return position(each.name); });
  if (std::ranges::none_of(chosen, &ConfiguredContender::is_available)) {
    throw InputError(chosen.empty() ? "no structure is named"
                                    : fmt::format("{}: {}", chosen[0].name, chosen[0].missing));
  }
  return chosen;
}

}  // namespace memberbench
