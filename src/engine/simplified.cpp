#include "engine/simplified.h"

#include "engine/classifier.h"
#include "models/model_file.h"
#include "text/characters.h"
#include "text/simplifier.h"

namespace mien {

std::string simplified(std::string_view text) {
  if (!any_code_point(text, is_han)) return std::string(text);
  // The shipped classifier has ICU's table, and is usually loaded already. ICU's own transliterator would
  // cost every start another library.
  static const Simplifier simplify(load_model(ClassifierOptions().model)->spec().reading.simplified);
  return simplify(text);
}

}  // namespace mien
