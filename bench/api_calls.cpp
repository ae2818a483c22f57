// For python_calls.py: the C++ call that mien.classify() wraps. It reads texts that each end with a null
// character, and prints the CPU seconds of its second pass through them.
#include <ctime>
#include <iostream>
#include <mien/mien.hpp>
#include <string>
#include <vector>

int main() try {
  std::vector<std::string> texts;
  for (std::string text; std::getline(std::cin, text, '\0');) texts.push_back(text);

  const mien::Classifier classifier;
  const auto pass = [&] {
    const std::clock_t start = std::clock();
    for (const std::string& text : texts) classifier.classify(text);
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  pass();
  std::cout << pass() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
