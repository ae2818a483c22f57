// Labels each argument: classify "I got the job!" "我好难过"
#include <iostream>
#include <mien/mien.hpp>

int main(int argc, char** argv) {
  try {
    mien::ClassifierOptions options;
    options.labels = "ekman";
    const mien::Classifier classifier(options);
    for (int index = 1; index < argc; ++index) {
      const mien::Classification result = classifier.classify(argv[index]);
      std::cout << result.label << '\t' << result.score << '\t' << argv[index] << '\n';
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
