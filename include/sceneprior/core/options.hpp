#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sceneprior {

/// One option, bound to a field. The same entry serves the command line, presets, Python keywords and provenance.
struct Option {
  enum class Form { value, flag, list };

  std::string name;         ///< as on the command line, without the dashes
  std::string placeholder;  ///< what the help calls its value
  std::string help;
  std::function<void(std::string_view)> set;  ///< throws UsageError; a list appends
  std::function<std::string()> get;           ///< text that `set` reads back exactly; empty when unset
  Form form = Form::value;
};

using OptionValues = std::map<std::string, std::string>;

struct Range {
  double low, high;
};

/// The options of one struct, which must outlive the table.
class OptionTable {
 public:
  using Text = const char*;

  OptionTable& number(Text name, Text placeholder, double& field, Range range, Text help);
  OptionTable& number(Text name, Text placeholder, std::optional<double>& field, Range range, Text help);
  OptionTable& number(Text name, Text placeholder, int& field, Range range, Text help);
  /// As many comma-separated numbers as the placeholder has parts, or none.
  OptionTable& numbers(Text name, Text placeholder, std::vector<double>& field, Text help);
  OptionTable& text(Text name, Text placeholder, std::string& field, Text help);
  OptionTable& list(Text name, Text placeholder, std::vector<std::string>& field, Text help);
  OptionTable& flag(Text name, bool& field, Text help);
  OptionTable& add(Option option);
  OptionTable& add(const OptionTable& other);

  /// `choices` names the enumerators in order, as "first|second".
  template <typename Enum>
  OptionTable& choice(Text name, Text choices, Enum& field, Text help) {
    return add({name, choices, help,
                [&field, choices](std::string_view word) { field = static_cast<Enum>(choice_index(choices, word)); },
                [&field, choices] { return choice_name(choices, static_cast<int>(field)); }});
  }

  /// Sets an option by name, in which "_" may stand for "-". Throws UsageError.
  void set(std::string_view name, std::string_view value) const;
  /// Throws UsageError unless every field holds a value that `set` would accept.
  void validate() const;
  /// The options that are set.
  OptionValues values() const;
  const std::vector<Option>& options() const { return options_; }

  static int choice_index(std::string_view choices, std::string_view word);
  static std::string choice_name(std::string_view choices, int index);

 private:
  std::vector<Option> options_;
};

/// For any struct with a `table()`: checks each field, and lists the values.
template <typename Options>
OptionValues validated(Options options) {
  const OptionTable table = options.table();
  table.validate();
  return table.values();
}

}  // namespace sceneprior
