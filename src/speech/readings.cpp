#include "speech/readings.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include "text/characters.h"

namespace mien {
namespace {

struct Sign {
  std::string_view written, english, chinese;
};

constexpr std::array<Sign, 13> kSigns{{
    {" < ", " less than ", "小于"},
    {" > ", " greater than ", "大于"},
    {" * ", " times ", "乘"},
    {"×", "×", "乘"},
    {"÷", "÷", "除以"},
    {"+", "+", "加"},
    {"=", "=", "等于"},
    {"≈", "≈", "约等于"},
    {"^2", " squared ", "的平方"},
    {"°C", "°C", "摄氏度"},
    {"℃", "°C", "摄氏度"},
    {"°", "°", "度"},
    {"~", " ", " "},
}};
constexpr std::array<Sign, 4> kCurrencies{{
    {"$", "dollar", "美元"},
    {"€", "euro", "欧元"},
    {"£", "pound", "英镑"},
    {"¥", "", "元"},  // yen or yuan in English
}};

std::string digit_by_digit(std::string_view digits) {
  constexpr std::string_view kDigits = "零一二三四五六七八九";
  std::string spelled;
  for (const char digit : digits) spelled += kDigits.substr(3 * static_cast<std::size_t>(digit - '0'), 3);
  return spelled;
}

// Up to 12 digits.
std::string chinese_number(std::string_view digits) {
  constexpr std::array kPlaces{"", "十", "百", "千"};
  constexpr std::array kGroups{"", "万", "亿"};
  std::string spelled;
  bool zero = false;
  bool in_group = false;
  for (std::size_t at = 0; at < digits.size(); ++at) {
    const std::size_t place = digits.size() - 1 - at;
    if (digits[at] == '0') {
      zero = !spelled.empty();
    } else {
      const bool first = spelled.empty();
      if (std::exchange(zero, false)) spelled += "零";
      if (first && digits[at] == '2' && place > 2 && place % 4 != 1) {
        spelled += "两";
      } else if (!first || digits[at] != '1' || place % 4 != 1) {
        spelled += digit_by_digit(digits.substr(at, 1));
      }
      spelled += kPlaces[place % 4];
      in_group = true;
    }
    if (place % 4 == 0 && std::exchange(in_group, false)) {
      spelled += kGroups[place / 4];
      zero = false;
    }
  }
  return spelled.empty() ? "零" : spelled;
}

class Reader {
 public:
  Reader(std::string_view text, Language language) : rest_(text), chinese_(language == Language::chinese) {}

  std::string read() {
    while (!rest_.empty()) {
      if (read_date() || read_time() || read_price() || (chinese_ && read_chinese_number()) || read_dash() ||
          read_sign())
        continue;
      // Digits go together, so that no pattern starts in the middle of a number.
      spoken_ += take(std::max<std::size_t>(count_digits(), 1));
    }
    return spoken_;
  }

 private:
  std::string_view take(std::size_t size) { return std::exchange(rest_, rest_.substr(size)).substr(0, size); }
  // The first of the words that comes next, or nothing.
  std::string_view next_of(std::initializer_list<std::string_view> words) const {
    const auto* found =
        std::ranges::find_if(words, [&](std::string_view word) { return rest_.starts_with(word); });
    return found == words.end() ? "" : *found;
  }
  std::size_t count_digits(std::size_t from = 0) const {
    std::size_t end = from;
    while (end < rest_.size() && is_ascii_digit(rest_[end])) ++end;
    return end - from;
  }
  // In the pattern, 0 is any digit. No digit may follow.
  bool comes(std::string_view pattern) const {
    const auto fits = [](char wanted, char found) {
      return wanted == '0' ? is_ascii_digit(found) : wanted == found;
    };
    return std::ranges::equal(pattern, rest_.substr(0, pattern.size()), fits) &&
           count_digits(pattern.size()) == 0;
  }
  std::string take_whole_number() {
    std::string digits(take(count_digits()));
    while (comes(",000")) digits += take(4).substr(1);
    return digits;
  }
  std::string_view take_decimals() {
    return rest_.starts_with('.') && count_digits(1) > 0 ? take(1 + count_digits(1)).substr(1) : "";
  }

  bool read_date() {
    if (!chinese_ || (!comes("0000-00-00") && !comes("0000/00/00"))) return false;
    const std::string_view date = take(10);
    spoken_ += digit_by_digit(date.substr(0, 4)) + "年" + chinese_number(date.substr(5, 2)) + "月" +
               chinese_number(date.substr(8)) + "日";
    return true;
  }

  bool read_time() {
    if (spoken_.ends_with(':') || (!comes("0:00") && !comes("00:00"))) return false;
    const std::string hours(take(count_digits()));
    const std::string_view minutes = take(3).substr(1);
    if (!chinese_) {
      spoken_ += hours + (minutes == "00" ? " o'clock" : ':' + std::string(minutes));
      return true;
    }
    spoken_ += (std::stoi(hours) == 2 ? "两" : chinese_number(hours)) + "点";
    if (minutes != "00") spoken_ += (minutes[0] == '0' ? "零" : "") + chinese_number(minutes) + "分";
    return true;
  }

  bool read_price() {
    const auto* currency = std::ranges::find_if(kCurrencies, [&](const Sign& sign) {
      return rest_.starts_with(sign.written) && count_digits(sign.written.size()) > 0;
    });
    if (currency == kCurrencies.end() || (!chinese_ && currency->english.empty())) return false;
    take(currency->written.size());
    if (chinese_) {
      read_chinese_number();
      spoken_ += take(next_of({"万", "亿", "萬", "億"}).size());
      if (!rest_.starts_with(currency->chinese)) spoken_ += currency->chinese;
      return true;
    }
    const std::string whole = take_whole_number();
    const std::string decimals(take_decimals());
    const std::string scale(
        take(next_of({" thousand", " million", " billion", " trillion", "k", "K", "M", "B"}).size()));
    const bool cents = decimals.size() == 2 && scale.empty();
    const std::string amount = whole + (cents || decimals.empty() ? "" : '.' + decimals) + scale;
    spoken_ += amount + ' ' + std::string(currency->english) + (amount == "1" ? "" : "s");
    if (cents && decimals != "00") spoken_ += ' ' + decimals;
    return true;
  }

  bool read_chinese_number() {
    const std::size_t unbroken = count_digits();
    if (unbroken == 0) return false;
    const bool ordinal = spoken_.ends_with("第");
    const std::string whole = take_whole_number();
    const std::string_view decimals = take_decimals();
    // A year, a telephone number or a code.
    const bool is_name = (whole.size() == 4 && unbroken == 4 && rest_.starts_with("年")) || unbroken > 10 ||
                         whole.size() > 12 || (whole[0] == '0' && whole.size() > 2);
    const bool counts = !next_of({"个",   "只",   "位", "次", "天", "点", "种", "本", "张", "岁",   "万",
                                  "小时", "分钟", "個", "隻", "點", "種", "張", "歲", "萬", "小時", "分鐘"})
                             .empty();
    std::string number = is_name ? digit_by_digit(whole) : chinese_number(whole);
    if (whole == "2" && decimals.empty() && counts && !ordinal) number = "两";
    if (!decimals.empty()) number += "点" + digit_by_digit(decimals);
    if (rest_.starts_with('%')) {
      take(1);
      spoken_ += "百分之";
    } else if (comes("/0") && whole.size() == 1) {
      spoken_ += digit_by_digit(take(2).substr(1)) + "分之";
    }
    spoken_ += number;
    number_end_ = spoken_.size();
    return true;
  }

  // Before a number. It stays in a telephone number, a date and "GPT-4".
  bool read_dash() {
    const std::size_t dash = next_of({"-", "–", "~", "～"}).size();
    const std::size_t digits = dash > 0 ? count_digits(dash) : 0;
    if (digits == 0) return false;
    const char before = spoken_.empty() ? ' ' : spoken_.back();
    const std::string_view after = rest_.substr(dash + digits);
    const bool chained = dashed_ || after.starts_with('-');
    dashed_ = after.starts_with('-');
    if (!is_ascii_digit(before) && number_end_ != spoken_.size()) {
      if (!chinese_ || is_ascii_letter(before) || rest_[0] != '-') return false;
      spoken_ += "负";
    } else if (after.starts_with('=')) {
      spoken_ += chinese_ ? "减" : " minus ";
    } else {
      if (chained || rest_[dash] == '0' || (!chinese_ && digits > 3)) return false;
      spoken_ += chinese_ ? "到" : " to ";
    }
    take(dash);
    return true;
  }

  bool read_sign() {
    for (const Sign& sign : kSigns) {
      const bool splits_number = is_ascii_digit(sign.written.back()) && count_digits(sign.written.size()) > 0;
      if (!rest_.starts_with(sign.written) || splits_number) continue;
      take(sign.written.size());
      spoken_ += chinese_ ? sign.chinese : sign.english;
      return true;
    }
    return false;
  }

  std::string_view rest_;
  bool chinese_;
  std::string spoken_;
  std::size_t number_end_ = std::string::npos;  // in spoken_, of the last Chinese number
  bool dashed_ = false;                         // another dash follows the number after the last one
};

}  // namespace

std::string as_read_aloud(std::string_view text, Language language) { return Reader(text, language).read(); }

}  // namespace mien
