#include "runtime/base/flag_listing.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/base/size.h"

namespace tosca::flags {
namespace {

// Start scripts that find UseG1GC in the table go on to look up these, and die if one is absent.
constexpr std::pair<const char*, const char*> kListedWithG1[] = {
    {"G1HeapRegionSize", "0"}, {"G1ReservePercent", "10"}, {"InitiatingHeapOccupancyPercent", "45"}};

std::vector<Setting>& foreignFlags() {
  static auto* const settings = new std::vector<Setting>;  // never destroyed: daemon threads run during exit
  return *settings;
}

Setting foreignSetting(std::string_view name, std::string_view value, Flag::Origin origin) {
  Setting setting{std::string(name), "ccstr", std::string(value), origin};
  const bool isNegative = value.starts_with('-');
  if (value == "true" || value == "false") {
    setting.typeName = "bool";
  } else if (const std::optional<uint64_t> size = parseSize(value.substr(isNegative ? 1 : 0))) {
    setting.typeName = isNegative ? "intx" : "uintx";
    setting.value = fmt::format("{}{}", isNegative ? "-" : "", *size);
  } else if (parseReal(value)) {
    setting.typeName = "double";
  }
  return setting;
}

std::string describe(Setting setting) {
  static constexpr const char* kOrigins[] = {"default",     "command line", "environment",
                                             "config file", "management",   "attach"};
  std::ranges::replace(setting.value, '\n', ' ');
  return fmt::format("{:>9} {:<40} = {:<30} {:>20} {{{}}}\n", setting.typeName, setting.name, setting.value,
                     setting.isManageable ? "{manageable}" : "{product}", kOrigins[static_cast<int>(setting.origin)]);
}

}  // namespace

std::string Setting::asOption() const {
  if (typeName == "bool") return fmt::format("-XX:{}{}", value == "true" ? '+' : '-', name);
  return fmt::format("-XX:{}={}", name, value);
}

void noteForeignFlag(std::string_view name, std::string_view value, Flag::Origin origin) {
  std::erase_if(foreignFlags(), [&](const Setting& earlier) { return earlier.name == name; });
  foreignFlags().push_back(foreignSetting(name, value, origin));
}

void forgetForeignFlags() { foreignFlags().clear(); }

std::vector<Setting> allSettings() {
  std::vector<Setting> settings = foreignFlags();
  const auto isListed = [&](const char* name) { return std::ranges::count(settings, name, &Setting::name) != 0; };
  for (auto [name, value] : kListedWithG1) {
    if (isListed("UseG1GC") && !isListed(name)) settings.push_back(foreignSetting(name, value, Flag::Origin::kDefault));
  }
  for (const Flag& flag : all()) {
    settings.push_back({std::string(flag.name()), flag.typeName(), flag.value(), flag.origin(), flag.isManageable()});
  }
  std::ranges::sort(settings, {}, &Setting::name);
  return settings;
}

std::optional<Setting> findSetting(std::string_view name) {
  const std::vector<Setting> settings = allSettings();
  const auto found = std::ranges::find(settings, name, &Setting::name);
  return found != settings.end() ? std::optional(*found) : std::nullopt;
}

std::string describeAll() {
  std::string text = "[Global flags]\n";
  for (const Setting& setting : allSettings()) text += describe(setting);
  return text;
}

}  // namespace tosca::flags
