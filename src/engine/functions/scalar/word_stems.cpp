// The stems of English words, by the algorithm known as Porter2.

#include <algorithm>
#include <array>
#include <span>

#include "base/error.h"
#include "engine/functions/code_points.h"
#include "engine/functions/scalar_families.h"

namespace varve::engine {
namespace {

using Text = std::u32string_view;

struct Rule {
  Text suffix;
  Text replacement;
  /// The letters of which one must come before the suffix, if there are any.
  Text after;
  /// Whether the suffix must lie in the second region, whatever its step asks.
  bool in_second = false;
};

constexpr auto kIrregular = std::to_array<Rule>({{U"skis", U"ski"},
                                                 {U"skies", U"sky"},
                                                 {U"dying", U"die"},
                                                 {U"lying", U"lie"},
                                                 {U"tying", U"tie"},
                                                 {U"idly", U"idl"},
                                                 {U"gently", U"gentl"},
                                                 {U"ugly", U"ugli"},
                                                 {U"early", U"earli"},
                                                 {U"only", U"onli"},
                                                 {U"singly", U"singl"},
                                                 {U"sky", U"sky"},
                                                 {U"news", U"news"},
                                                 {U"howe", U"howe"},
                                                 {U"atlas", U"atlas"},
                                                 {U"cosmos", U"cosmos"},
                                                 {U"bias", U"bias"},
                                                 {U"andes", U"andes"}});

constexpr auto kNotInflected =
    std::to_array<Text>({U"inning", U"outing", U"canning", U"herring", U"earring", U"proceed", U"exceed", U"succeed"});

constexpr auto kCompoundSuffixes = std::to_array<Rule>(
    {{U"tional", U"tion"},  {U"enci", U"ence"},   {U"anci", U"ance"},   {U"abli", U"able"},         {U"entli", U"ent"},
     {U"izer", U"ize"},     {U"ization", U"ize"}, {U"ational", U"ate"}, {U"ation", U"ate"},         {U"ator", U"ate"},
     {U"alism", U"al"},     {U"aliti", U"al"},    {U"alli", U"al"},     {U"fulness", U"ful"},       {U"ousli", U"ous"},
     {U"ousness", U"ous"},  {U"iveness", U"ive"}, {U"iviti", U"ive"},   {U"biliti", U"ble"},        {U"bli", U"ble"},
     {U"ogi", U"og", U"l"}, {U"fulli", U"ful"},   {U"lessli", U"less"}, {U"li", U"", U"cdeghkmnrt"}});

constexpr auto kDerivingSuffixes = std::to_array<Rule>({{U"tional", U"tion"},
                                                        {U"ational", U"ate"},
                                                        {U"alize", U"al"},
                                                        {U"icate", U"ic"},
                                                        {U"iciti", U"ic"},
                                                        {U"ical", U"ic"},
                                                        {U"ful"},
                                                        {U"ness"},
                                                        {U"ative", U"", U"", true}});

constexpr auto kPlainSuffixes = std::to_array<Rule>({{U"al"},
                                                     {U"ance"},
                                                     {U"ence"},
                                                     {U"er"},
                                                     {U"ic"},
                                                     {U"able"},
                                                     {U"ible"},
                                                     {U"ant"},
                                                     {U"ement"},
                                                     {U"ment"},
                                                     {U"ent"},
                                                     {U"ism"},
                                                     {U"ate"},
                                                     {U"iti"},
                                                     {U"ous"},
                                                     {U"ive"},
                                                     {U"ize"},
                                                     {U"ion", U"", U"st"}});

bool IsVowel(char32_t c) { return Text(U"aeiouy").contains(c); }

/// A word while its endings are taken off. A `y` that acts as a consonant is held as `Y`.
class Word {
 public:
  explicit Word(Text text) : text_(text.substr(text.starts_with('\'') ? 1 : 0)) {
    for (size_t i = 0; i < text_.size(); ++i) {
      if (text_[i] == 'y' && (i == 0 || IsVowel(text_[i - 1]))) {
        text_[i] = 'Y';
        has_marked_y_ = true;
      }
    }
    first_region_ = RegionAfter(0);
    for (const Text prefix : {U"gener", U"commun", U"arsen"}) {
      first_region_ = text_.starts_with(prefix) ? prefix.size() : first_region_;
    }
    second_region_ = RegionAfter(first_region_);
  }

  std::u32string Stem() && {
    DropPlural();
    if (!std::ranges::contains(kNotInflected, text_)) {
      DropTense();
      if (text_.size() > 2 && (text_.back() == 'y' || text_.back() == 'Y') && !IsVowel(text_[text_.size() - 2])) {
        text_.back() = 'i';
      }
      ApplyLongest(kCompoundSuffixes, first_region_);
      ApplyLongest(kDerivingSuffixes, first_region_);
      ApplyLongest(kPlainSuffixes, second_region_);
      DropSilentLetter();
    }
    if (has_marked_y_) {
      std::ranges::replace(text_, U'Y', U'y');
    }
    return std::move(text_);
  }

 private:
  /// A region starts after the first consonant that follows a vowel.
  size_t RegionAfter(size_t start) const {
    const auto vowel = std::find_if(text_.begin() + static_cast<ptrdiff_t>(start), text_.end(), IsVowel);
    return std::min<size_t>(std::find_if_not(vowel, text_.end(), IsVowel) - text_.begin() + 1, text_.size());
  }

  Text Without(size_t count) const { return Text(text_).substr(0, text_.size() - count); }

  /// The length of the first of these that ends the word, or zero.
  size_t Ending(std::initializer_list<Text> suffixes) const {
    const auto* found = std::ranges::find_if(suffixes, [&](Text suffix) { return text_.ends_with(suffix); });
    return found == suffixes.end() ? 0 : found->size();
  }

  void Replace(size_t count, Text replacement = {}) { text_.replace(text_.size() - count, count, replacement); }

  static bool EndsInShortSyllable(Text text) {
    const size_t size = text.size();
    return size >= 2 && !IsVowel(text.back()) && IsVowel(text[size - 2]) &&
           (size == 2 || (!IsVowel(text[size - 3]) && !Text(U"wxY").contains(text.back())));
  }

  void DropPlural() {
    Replace(Ending({U"'s'", U"'s", U"'"}));
    if (text_.ends_with(U"sses")) {
      Replace(2);
    } else if (Ending({U"ied", U"ies"}) > 0) {
      Replace(3, text_.size() > 4 ? U"i" : U"ie");
    } else if (Ending({U"us", U"ss", U"s"}) == 1 && text_.size() > 2 && std::ranges::any_of(Without(2), IsVowel)) {
      Replace(1);
    }
  }

  void DropTense() {
    if (const size_t count = Ending({U"eedly", U"eed"}); count > 0) {
      Replace(Without(count).size() >= first_region_ ? count - 2 : 0);
      return;
    }
    const size_t count = Ending({U"ingly", U"edly", U"ing", U"ed"});
    if (count == 0 || std::ranges::none_of(Without(count), IsVowel)) {
      return;
    }
    Replace(count);
    if (Ending({U"bb", U"dd", U"ff", U"gg", U"mm", U"nn", U"pp", U"rr", U"tt"}) > 0) {
      Replace(1);
    } else if (Ending({U"at", U"bl", U"iz"}) > 0 || (text_.size() == first_region_ && EndsInShortSyllable(text_))) {
      text_ += 'e';
    }
  }

  void ApplyLongest(std::span<const Rule> rules, size_t region) {
    const auto matched = [&](const Rule& rule) { return text_.ends_with(rule.suffix) ? rule.suffix.size() : 0; };
    const Rule& rule = *std::ranges::max_element(rules, {}, matched);
    const Text rest = Without(matched(rule));
    if (matched(rule) > 0 && rest.size() >= (rule.in_second ? second_region_ : region) &&
        (rule.after.empty() || rule.after.contains(rest.back()))) {
      Replace(rule.suffix.size(), rule.replacement);
    }
  }

  void DropSilentLetter() {
    const bool in_second = text_.size() > second_region_;
    if (text_.ends_with('e') ? in_second || (text_.size() > first_region_ && !EndsInShortSyllable(Without(1)))
                             : in_second && text_.ends_with(U"ll")) {
      Replace(1);
    }
  }

  std::u32string text_;
  bool has_marked_y_ = false;
  size_t first_region_ = 0;
  size_t second_region_ = 0;
};

std::string StemOf(std::string_view word, std::string_view language) {
  static constexpr auto kOthers =
      std::to_array<std::string_view>({"ca", "da", "de", "es", "eu", "fi", "fr", "hu", "hy", "ir", "it", "lt", "nl",
                                       "no", "pt", "ro", "ru", "sv", "tr"});
  if (language != "en") {
    Fail(std::ranges::contains(kOthers, language) ? ErrorKind::kNotSupported : ErrorKind::kInvalidFunctionArgument,
         "The language '{}' is not supported by word_stem. Only 'en' is", language);
  }
  std::u32string letters = ToCodePoints(word);
  if (const auto* irregular = std::ranges::find(kIrregular, letters, &Rule::suffix); irregular != kIrregular.end()) {
    letters = irregular->replacement;
  } else if (letters.size() > 2) {
    letters = Word(letters).Stem();
  }
  std::string stem;
  for (const char32_t letter : letters) {
    AppendCodePoint(stem, letter);
  }
  return stem;
}

}  // namespace

void AddWordStems(FunctionList& list) {
  list.Add("word_stem", "(varchar(x)) -> varchar(x)", "The stem of an English word",
           [](std::string_view word) { return StemOf(word, "en"); });
  list.Add("word_stem", "(varchar(x), varchar(2)) -> varchar(x)",
           "The stem of a word in a language, which must be 'en'",
           [](std::string_view word, std::string_view language) { return StemOf(word, language); });
}

}  // namespace varve::engine
