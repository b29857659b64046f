#include "sceneprior/core/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "sceneprior/core/error.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

double number_in(std::string_view text, Range range) {
  const std::optional<double> value = parse_number(text);
  if (!value || !(*value >= range.low && *value <= range.high)) {
    throw UsageError(fmt::format("give a number from {:g} to {:g}", range.low, range.high));
  }
  return *value;
}

}  // namespace

OptionTable& OptionTable::number(Text name, Text placeholder, double& field, Range range, Text help) {
  return add({name, placeholder, help, [&field, range](std::string_view text) { field = number_in(text, range); },
              [&field] { return fmt::to_string(field); }});
}

OptionTable& OptionTable::number(Text name, Text placeholder, std::optional<double>& field, Range range, Text help) {
  return add({name, placeholder, help, [&field, range](std::string_view text) { field = number_in(text, range); },
              [&field] { return field ? fmt::to_string(*field) : ""; }});
}

OptionTable& OptionTable::number(Text name, Text placeholder, int& field, Range range, Text help) {
  const auto set = [&field, range](std::string_view text) {
    const double value = number_in(text, range);
    if (value != std::floor(value)) throw UsageError("give a whole number");
    field = static_cast<int>(value);
  };
  return add({name, placeholder, help, set, [&field] { return fmt::to_string(field); }});
}

OptionTable& OptionTable::numbers(Text name, Text placeholder, std::vector<double>& field, Text help) {
  const auto set = [&field, placeholder](std::string_view text) {
    const std::size_t count = split(placeholder, ',').size();
    std::vector<double> values;
    for (const std::string_view part : split(text, ',')) values.push_back(parse_number(part).value_or(missing));
    if (values.size() != count || !std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
      throw UsageError(fmt::format("give {} numbers, as {}", count, placeholder));
    }
    field = std::move(values);
  };
  return add({name, placeholder, help, set, [&field] { return fmt::to_string(fmt::join(field, ",")); }});
}

OptionTable& OptionTable::text(Text name, Text placeholder, std::string& field, Text help) {
  return add({name, placeholder, help, [&field](std::string_view text) { field = text; }, [&field] { return field; }});
}

OptionTable& OptionTable::list(Text name, Text placeholder, std::vector<std::string>& field, Text help) {
  return add({name, placeholder, help, [&field](std::string_view text) { field.emplace_back(text); },
              [&field] { return fmt::to_string(fmt::join(field, " ")); }, Option::Form::list});
}

OptionTable& OptionTable::flag(Text name, bool& field, Text help) {
  return add({name, "", help, [&field](std::string_view text) { field = choice_index("false|true", text) == 1; },
              [&field] { return std::string(field ? "true" : ""); }, Option::Form::flag});
}

OptionTable& OptionTable::add(Option option) {
  options_.push_back(std::move(option));
  return *this;
}

OptionTable& OptionTable::add(const OptionTable& other) {
  options_.insert(options_.end(), other.options_.begin(), other.options_.end());
  return *this;
}

void OptionTable::set(std::string_view name, std::string_view value) const {
  std::string dashed(name);
  std::ranges::replace(dashed, '_', '-');
  const auto option = std::ranges::find(options_, dashed, &Option::name);
  if (option == options_.end()) {
    std::vector<std::string_view> names;
    for (const Option& known : options_) names.emplace_back(known.name);
    throw UsageError(fmt::format("there is no option '{}'; choose from {}", name, fmt::join(names, ", ")));
  }
  try {
    option->set(value);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--{} {}: {}", dashed, value, error.what()));
  }
}

void OptionTable::validate() const {
  for (const Option& option : options_) {
    if (const std::string value = option.get(); option.form == Option::Form::value && !value.empty()) {
      set(option.name, value);
    }
  }
}

OptionValues OptionTable::values() const {
  OptionValues values;
  for (const Option& option : options_) {
    if (std::string value = option.get(); !value.empty()) values[option.name] = std::move(value);
  }
  return values;
}

int OptionTable::choice_index(std::string_view choices, std::string_view word) {
  const std::vector<std::string_view> names = split(choices, '|');
  const auto found = std::ranges::find(names, lower_case(word));
  if (found == names.end()) throw UsageError(fmt::format("choose from {}", fmt::join(names, ", ")));
  return static_cast<int>(found - names.begin());
}

std::string OptionTable::choice_name(std::string_view choices, int index) {
  return std::string(split(choices, '|').at(index));
}

}  // namespace sceneprior
