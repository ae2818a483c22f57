#include "cli/stage_options.h"

#include <fmt/format.h>

#include "engine/talk/character.h"
#include "output/destinations.h"

namespace mien::cli {

void add_stage_options(Command command, StageOptions& options) {
  command.option("--rig", options.rig, "A built-in rig, such as ren-xin, arkit or vrm, or a rig file")
      .value_name("RIG");
  command
      .option("--actions", options.actions,
              "A folder of action files that replace or add to the built-in ones")
      .value_name("DIR");
  command
      .option("--emotion-map", options.emotion_map,
              "A label set file that says which emotions get which action")
      .value_name("FILE");
  command
      .option("--intensity", options.intensity, "From 0 to 1; by default it follows the classifier's score")
      .range(0, 1);
  command.option("--hold", options.hold, "The shortest time for which an emotion stays")
      .range(0, 10)
      .value_name("SECONDS");
  command.option("--voice", options.voice, "A voice of eSpeak NG, such as en-gb+f3, or of the speech server")
      .value_name("NAME");
  command.option("--voice-zh", options.chinese_voice, "Another voice for Chinese sentences")
      .value_name("NAME");
  command.option("--styles", options.styles, "A file that says how each emotion sounds").value_name("FILE");
  command.option("--tts", options.tts, "An OpenAI-compatible speech server; its key, if any, is MIEN_TTS_KEY")
      .value_name("URL");
  command.option("--tts-model", options.tts_model, "The model to ask that server for").value_name("NAME");
  command
      .option("--tts-timeout", options.tts_timeout, "How long to wait for it before eSpeak NG speaks instead")
      .range(0.1, 600)
      .value_name("SECONDS");
  command.option("--device", options.device, "The sound device, by a part of its name").value_name("NAME");
  command
      .option("--sound-buffer", options.sound_buffer,
              "Less starts and stops the sound sooner; more cures crackling")
      .range(1, 200)
      .value_name("MS");
  command.option("--wav", options.wav, "Write the speech to a WAV file").value_name("FILE");
  command
      .option("--frames", options.frames,
              "Write the motion to a CSV, .json or .jsonl file, 60 frames a second")
      .value_name("FILE");
  command
      .option("--send", options.send,
              fmt::format("Also send the motion there; may be repeated. {}",
                          fmt::join(destination_examples(), ", ")))
      .value_name("URL");
  command.flag("--no-play", options.no_play,
               "Play no sound; without a live --send, do not wait for it either");
  command.flag("--json", options.json, "Print one JSON object a line");
}

StageOptions cast(StageOptions options, const Character& character) {
  character.lend(options.rig, options.voice, options.chinese_voice);
  return options;
}

}  // namespace mien::cli
