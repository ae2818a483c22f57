#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/action_chooser.h"
#include "engine/performer.h"
#include "engine/timeline.h"
#include "text/stream/line_builder.h"

namespace mien {

// The slow half of performing: it gives a line its action, its sound and its lips. One thread at a time may
// call it, apart from the const methods.
class Rehearser {
 public:
  // Without a `voice`, the options choose one.
  Rehearser(const PerformerOptions& options, std::span<const Rig> rigs, std::unique_ptr<Voice> voice);

  int sample_rate() const { return voice_->sample_rate(); }
  const ActionChooser& chooser() const { return chooser_; }
  void load_classifier();

  // Gets the voice ready for a sentence that is still arriving.
  void expect(Language language) { voice_->expect(forced_language_.value_or(language)); }
  // No take for a line with nothing to pronounce, and otherwise one, whose opening may come ahead of it.
  std::vector<Take> rehearse(const ScriptLine& line, const PerformanceOptions& options,
                             const Cancelled& cancelled, const std::function<void(Take)>& opening);
  // The takes of all the lines of options.recording.
  std::vector<Take> fit_recording(std::span<const ScriptLine> lines, const PerformanceOptions& options,
                                  const Cancelled& cancelled);

 private:
  // With its sentence and action, but no sound or times.
  Take cast(const ScriptLine& line, const PerformanceOptions& options);
  ActionChoice choose(const ScriptLine& line, const PerformanceOptions& options);
  void report_once(bool& reported, const std::string& note) const;

  Report report_;
  bool reported_silence_;  // a caller that chooses the voice knows
  std::unique_ptr<Voice> voice_;
  ActionChooser chooser_;
  std::optional<double> intensity_;
  std::optional<Language> forced_language_;
  Language language_ = Language::english;  // the last sentence's, for one without letters
  bool reported_script_ = false;
  bool reported_language_ = false;
};

}  // namespace mien
