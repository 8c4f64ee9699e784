#include "cli/completion_script.h"

#include <fmt/ranges.h>

#include <ranges>

#include "base/text.h"

namespace varve::cli {
namespace {

using Option = CommandOutline::Option;

/// The arguments of bash's compgen that list the option's values.
std::string ValuesOf(const Option& option) {
  if (option.value == "FILE" || option.value == "DIR") {
    return option.value == "DIR" ? "-d" : "-f";
  }
  return fmt::format("-W '{}'", fmt::join(option.choices, " "));
}

std::string BashScript(const std::vector<CommandOutline>& commands) {
  std::string values;
  std::string words;
  for (const CommandOutline& command : commands | std::views::reverse) {
    std::vector<std::string> names;
    for (const Option& option : command.options) {
      names.push_back("--" + option.name);
      if (!option.value.empty()) {
        values += fmt::format("    --{}) wanted=({}) ;;\n", option.name, ValuesOf(option));
      }
    }
    if (command.name.empty()) {
      std::ranges::copy(commands | std::views::drop(1) | std::views::transform(&CommandOutline::name),
                        std::back_inserter(names));
    }
    words += fmt::format("    {}) wanted=(-W '{}') ;;\n", command.name.empty() ? "*" : "*' " + command.name + " '*",
                         fmt::join(names, " "));
  }
  return fmt::format(R"sh(_varve() {{
  local wanted line
  case " ${{COMP_WORDS[*]:0:$COMP_CWORD}} " in
{}  esac
  case ${{COMP_WORDS[COMP_CWORD - 1]}} in
{}  esac
  COMPREPLY=()
  while read -r line; do COMPREPLY+=("$line"); done < <(compgen "${{wanted[@]}}" -- "${{COMP_WORDS[COMP_CWORD]}}")
}}
complete -o filenames -F _varve varve
)sh",
                     words, values);
}

std::string FishScript(const std::vector<CommandOutline>& commands) {
  std::string script = "complete -c varve -f\n";
  for (const CommandOutline& command : commands) {
    const std::string condition =
        command.name.empty() ? "__fish_use_subcommand" : "'__fish_seen_subcommand_from " + command.name + "'";
    if (!command.name.empty()) {
      script += fmt::format("complete -c varve -n __fish_use_subcommand -a {} -d {}\n", command.name,
                            Quote(command.description, '"'));
    }
    for (const Option& option : command.options) {
      const std::string value = option.value.empty() ? ""
                                : option.value == "FILE" || option.value == "DIR"
                                    ? " -r -F"
                                    : fmt::format(" -x -a '{}'", fmt::join(option.choices, " "));
      script += fmt::format("complete -c varve -n {} -l {}{} -d {}\n", condition, option.name, value,
                            Quote(option.description, '"'));
    }
  }
  return script;
}

}  // namespace

std::string CompletionScript(std::string_view shell, const std::vector<CommandOutline>& commands) {
  if (shell == "fish") {
    return FishScript(commands);
  }
  return (shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "") + BashScript(commands);
}

}  // namespace varve::cli
