#include <Judy.h>

#include <array>
#include <utility>

#include "benchmarks/catalog/listing.h"

namespace memberbench::contenders {
namespace {

// JudySL takes C strings, so each key is first copied to the stack.
class CString {
 public:
  static bool can_be(std::string_view key) {
    return key.size() <= kMaxKeyLength && key.find('\0') == std::string_view::npos;
  }

  explicit CString(std::string_view key) { bytes_[key.copy(bytes_.data(), key.size())] = '\0'; }
  std::uint8_t* get() { return reinterpret_cast<std::uint8_t*>(bytes_.data()); }
  std::string_view view() const { return bytes_.data(); }

 private:
  std::array<char, kMaxKeyLength + 1> bytes_;
};

class Judy {
 public:
  static constexpr bool exact = true;
  static constexpr bool concurrent_reads = true;

  Judy(Keys keys, const Options& /*options*/) : Judy() {
    for (const std::string_view key : keys) insert(key);
  }
  Judy(const Judy&) = delete;
  ~Judy() { JudySLFreeArray(&array_, nullptr); }

  bool contains(std::string_view key) const {
    return CString::can_be(key) && JudySLGet(array_, CString(key).get(), nullptr) != nullptr;
  }

  bool insert(std::string_view key) {
    if (!CString::can_be(key)) throw CannotHold("JudySL cannot hold a key with a NUL byte");
    void** value = JudySLIns(&array_, CString(key).get(), nullptr);
    if (value == PPJERR) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
    return std::exchange(*value, this) == nullptr;
  }

  bool erase(std::string_view key) {
    return CString::can_be(key) && JudySLDel(&array_, CString(key).get(), nullptr) == 1;
  }

  template <class Visit>
  void for_each_with_prefix(std::string_view prefix, Visit visit) const {
    if (!CString::can_be(prefix)) return;
    CString key(prefix);
    for (void** found = JudySLFirst(array_, key.get(), nullptr); found != nullptr;
         found = JudySLNext(array_, key.get(), nullptr)) {
      if (!key.view().starts_with(prefix) || !visit(key.view())) return;
    }
  }

 private:
  Judy() = default;  // delegated to, so that the destructor runs if an insert throws

  void* array_ = nullptr;
};

}  // namespace

extern const ContenderMaker judy = make_contender<Judy>;

}  // namespace memberbench::contenders
