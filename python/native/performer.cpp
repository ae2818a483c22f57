#include <nanobind/ndarray.h>

#include "bindings.h"
#include "holders.h"

namespace mien::python {
namespace {

using BoundPerformance = Held<Performance>;
template <class Sample>
using Block = nb::ndarray<Sample, nb::c_contig, nb::device::cpu>;

constexpr std::size_t kNotesKept = 256;

// The array takes over the vector's memory.
template <class Value>
nb::object to_array(std::vector<Value>&& values, std::initializer_list<std::size_t> shape) {
  auto owned = std::make_unique<std::vector<Value>>(std::move(values));
  Value* data = owned->data();
  const nb::capsule owner(owned.release(),
                          [](void* vector) noexcept { delete static_cast<std::vector<Value>*>(vector); });
  return nb::ndarray<nb::numpy, Value>(data, shape, owner).cast();
}

template <class Value>
nb::object to_array(std::vector<Value>&& values) {
  const std::size_t size = values.size();
  return to_array(std::move(values), {size});
}

nb::object to_python(Frame&& frame) {
  return record("Frame", frame.time, to_array(std::move(frame.values)), to_array(std::move(frame.samples)));
}

nb::list to_python(const std::vector<Sentence>& sentences) {
  nb::list list;
  for (const Sentence& each : sentences) {
    list.append(record("Sentence", to_str(each.text), to_str(each.emotion), to_str(each.action),
                       each.intensity, each.language, each.start, each.end));
  }
  return list;
}

std::string_view chunk_of(nb::handle chunk) {
  if (chunk.is_none()) return {};
  if (!nb::isinstance<nb::bytes>(chunk)) return text_of(chunk);
  const auto bytes = nb::borrow<nb::bytes>(chunk);
  return {bytes.c_str(), bytes.size()};
}

// A text with its options. The API performs a Reply even when the rig has no action for its emotion.
struct Request {
  Request(nb::handle given_text, const nb::dict& values) : text(chunk_of(given_text)) {
    const Options given(values);
    given.read("emotion", options.emotion);
    given.read("intensity", options.intensity);
    given.read("never", options.never);
    given.read("instead", options.instead);
    given.read("starts_in_reasoning", options.starts_in_reasoning);
    given.read("is_reply", is_reply);
    std::optional<std::string> recording;
    given.read("recording", recording);
    if (recording) options.recording = without_gil([&] { return read_audio_file(*recording); });
  }

  Reply as_reply() const { return {.text = std::string(text), .face = options}; }

  std::string_view text;
  PerformanceOptions options;
  bool is_reply = false;
};

void make_performer(BoundPerformer* self, const nb::dict& values) {
  const Options given(values);
  PerformerOptions options;
  given.read("rig", options.rig);
  given.read("character", options.character);
  given.read("play", options.play);
  given.read("device", options.device);
  given.read("send", options.send);
  given.read("keep_alive", options.keep_alive);
  given.read("sample_rate", options.sample_rate);
  given.read("silent", options.silent);
  given.read("voice", options.voice);
  given.read("chinese_voice", options.chinese_voice);
  given.read("tts_url", options.tts_url);
  given.read("tts_model", options.tts_model);
  given.read("tts_timeout", options.tts_timeout);
  given.read("styles", options.styles);
  given.read("classifier", options.classifier);
  given.read("language", options.language);
  given.read("actions", options.actions);
  given.read("emotion_map", options.emotion_map);
  given.read("intensity", options.intensity);
  given.read("hold", options.hold);
  const auto notes = std::make_shared<Mailbox>(kNotesKept);
  options.on_note = [notes](const std::string& note) { notes->put(note); };
  new (self) BoundPerformer{notes, {"Performer", without_gil([&] { return Performer(options); })}};
}

nb::tuple render(const BoundPerformer& self, nb::handle text, const nb::dict& options) {
  const Request request(text, options);
  const std::shared_ptr<Performer> performer = self.performer.get();
  Clip clip;
  {
    WithoutGil released;
    const auto meanwhile = [&] { released.check_signals(); };
    clip = request.is_reply ? performer->render(request.as_reply(), meanwhile)
                            : performer->render(request.text, request.options, meanwhile);
  }
  return nb::make_tuple(to_array(std::move(clip.audio.samples)), clip.audio.sample_rate,
                        to_array(std::move(clip.frames), {clip.frame_count, performer->channels().size()}),
                        to_python(clip.sentences));
}

BoundPerformance say(const BoundPerformer& self, nb::handle text, const nb::dict& options) {
  const Request request(text, options);
  return {"Performance", self.performer.call([&](Performer& performer) {
            return request.is_reply ? performer.say(request.as_reply())
                                    : performer.say(request.text, request.options);
          })};
}

BoundPerformance begin(const BoundPerformer& self, const nb::dict& options) {
  const Request request(nb::none(), options);
  return {"Performance",
          self.performer.call([&](Performer& performer) { return performer.begin(request.options); })};
}

nb::object wait_next(const BoundPerformer& self) {
  const std::shared_ptr<Performer> performer = self.performer.get();
  Frame frame;
  {
    WithoutGil released;
    if (!performer->wait_next(frame, [&] { released.check_signals(); })) frame.values.clear();
  }
  return frame.values.empty() ? nb::none() : to_python(std::move(frame));
}

// This and the next two never wait. They keep the GIL, which a real-time caller cannot wait to win back.
nb::object next(const BoundPerformer& self) {
  Frame frame;
  return self.performer.get()->next(frame) ? to_python(std::move(frame)) : nb::none();
}

nb::object current_frame(const BoundPerformer& self) {
  return to_python(self.performer.get()->current_frame());
}

bool read_audio(const BoundPerformer& self, nb::handle out) {
  const auto fill = [&](const auto& block) {
    if (block.ndim() != 1 && block.ndim() != 2)
      throw std::invalid_argument("the array must have 1 or 2 dimensions");
    return self.performer.get()->read_audio(block.data(), block.shape(0),
                                            block.ndim() == 2 ? block.shape(1) : 1);
  };
  if (Block<float> block; nb::try_cast(out, block, false)) return fill(block);
  if (Block<std::int16_t> block; nb::try_cast(out, block, false)) return fill(block);
  throw nb::type_error("out must be a writable, C-contiguous array of float32 or int16");
}

nb::list channels(const BoundPerformer& self) {
  nb::list list;
  for (const Channel& each : self.performer.get()->channels()) {
    list.append(record("Channel", to_str(each.name), each.min, each.max, each.rest));
  }
  return list;
}

void close(BoundPerformer& self) {
  if (self.performer.is_open()) self.performer.call(std::mem_fn(&Performer::cancel));
  self.performer.close();
}

void bind_performance(nb::module_& module) {
  using Self = const BoundPerformance&;
  nb::class_<BoundPerformance>(module, "Performance")
      .def(
          "feed",
          [](Self self, nb::handle given) {
            const std::string_view chunk = chunk_of(given);
            return self.call([&](const Performance& performance) { return performance.feed(chunk); });
          },
          nb::arg().none())
      .def("full", [](Self self) { return self.get()->full(); })
      .def("end", [](Self self) { self.call(std::mem_fn(&Performance::end)); })
      .def("cancel", [](Self self) { self.get()->cancel(); })
      .def("take_sentences", [](Self self) { return to_python(self.get()->take_sentences()); })
      .def("outcome", [](Self self) {
        const std::optional<Heard> heard = self.get()->outcome();
        return heard ? record("Heard", to_str(heard->text), heard->cancelled) : nb::none();
      });
}

}  // namespace

void bind_performer(nb::module_& module) {
  bind_performance(module);
  using Self = const BoundPerformer&;
  nb::class_<BoundPerformer>(module, "Performer")
      .def("__init__", make_performer)
      .def("channels", channels)
      .def("sample_rate", [](Self self) { return self.performer.get()->sample_rate(); })
      .def("why_silent", [](Self self) { return to_str(self.performer.get()->why_silent()); })
      .def("render", render)
      .def("say", say)
      .def("begin", begin)
      .def("cancel", [](Self self) { return self.performer.get()->cancel(); })
      .def("busy", [](Self self) { return self.performer.is_open() && self.performer.get()->busy(); })
      .def("next", next)
      .def("wait_next", wait_next)
      .def("read_audio", read_audio, nb::arg().none())
      .def("current_frame", current_frame)
      .def("take_notes",
           [](Self self) { return self.performer.is_ours() ? self.notes->take() : nb::tuple(); })
      .def("is_open", [](Self self) { return self.performer.is_open(); })
      .def("close", close);
}

}  // namespace mien::python
