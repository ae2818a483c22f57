#include "bindings.h"
#include "holders.h"

namespace mien::python {
namespace {

using BoundConversation = Held<Conversation>;
using Self = const BoundConversation&;

void make_conversation(BoundConversation* self, const nb::dict& values) {
  const Options given(values);
  ConversationOptions options;
  given.read("character", options.character);
  given.read("tact", options.tact);
  given.read("language", options.language);
  given.read("model", options.model);
  given.read("classifier", options.classifier);
  given.read("seed", options.seed);
  given.read("temperature", options.temperature);
  given.read("llm_url", options.llm_url);
  given.read("llm_model", options.llm_model);
  given.read("llm_timeout", options.llm_timeout);
  given.read("llm_max_tokens", options.llm_max_tokens);
  new (self) BoundConversation("Conversation", without_gil([&] { return Conversation(options); }));
}

// The attributes of a mien.Reply.
nb::dict to_python(const Reply& reply) {
  nb::dict face;
  face["emotion"] = to_str(reply.face.emotion);
  if (reply.face.intensity) face["intensity"] = *reply.face.intensity;
  face["never"] = nb::list(to_tuple(reply.face.never));
  face["instead"] = to_str(reply.face.instead);

  nb::dict fields;
  fields["text"] = to_str(reply.text);
  fields["emotion"] = to_str(reply.emotion);
  fields["heard"] = to_str(reply.heard);
  fields["language"] = reply.language;
  fields["writer"] = reply.writer;
  fields["interrupted"] = reply.interrupted;
  fields["_face"] = face;
  return fields;
}

nb::tuple reply(Self self, nb::handle given, const nb::dict& values, const BoundPerformer* bound,
                Mailbox& pieces) {
  const std::string_view text = text_of(given);
  ReplyOptions options{.on_text = [&](std::string_view piece) { pieces.put(piece); }};
  Options(values).read("emotion", options.emotion);
  bool waits = false;
  Options(values).read("waits", waits);
  const std::shared_ptr<Conversation> conversation = self.get();
  const std::shared_ptr<Performer> performer = bound ? bound->performer.get() : nullptr;
  Reply made;
  {
    const WithoutGil released(waits ? WithoutGil::Doing::waiting : WithoutGil::Doing::computing);
    made = performer ? conversation->reply(text, *performer, options) : conversation->reply(text, options);
  }
  if (!made.performance) return nb::make_tuple(to_python(made), nb::none());
  return nb::make_tuple(to_python(made), Held("Performance", *made.performance));
}

nb::list history(Self self) {
  nb::list list;
  for (const Turn& turn : self.call(std::mem_fn(&Conversation::history))) {
    list.append(record("Turn", to_str(turn.text), to_str(turn.emotion), turn.own));
  }
  return list;
}

void add(Self self, nb::handle given, bool own) {
  const std::string_view text = text_of(given);
  self.call([&](Conversation& conversation) { conversation.add(text, own); });
}

void load_json(Self self, nb::handle given) {
  const std::string_view json = text_of(given);
  self.call([&](Conversation& conversation) { conversation.load_json(json); });
}

// Binds a method whose one argument is a path or a name.
template <class Method>
auto with_name(Method method, const char* what) {
  return [=](Self self, nb::handle given) {
    const std::string name = name_of(given, what);
    self.call([&](Conversation& conversation) { (conversation.*method)(name); });
  };
}

}  // namespace

void bind_conversation(nb::module_& module) {
  nb::class_<Mailbox>(module, "Mailbox").def(nb::init()).def("take", &Mailbox::take);

  const auto anything = nb::arg().none();  // so that the error for None is ours
  nb::class_<BoundConversation>(module, "Conversation")
      .def("__init__", make_conversation)
      .def("another",
           [](Self self) { return Held("Conversation", self.call(std::mem_fn(&Conversation::another))); })
      .def("reply", reply, anything, anything, anything, nb::arg())
      .def("interrupt", [](Self self) { return self.call(std::mem_fn(&Conversation::interrupt)); })
      .def("add", add, anything, nb::arg())
      .def("history", history)
      .def("reset", [](Self self) { self.call(std::mem_fn(&Conversation::reset)); })
      .def("save", with_name(&Conversation::save, "path"), anything)
      .def("load", with_name(&Conversation::load, "path"), anything)
      .def("to_json", [](Self self) { return to_str(self.call(std::mem_fn(&Conversation::to_json))); })
      .def("load_json", load_json, anything)
      .def("warm_up", with_name(&Conversation::warm_up, "language"), anything)
      .def("emotions", [](Self self) { return to_tuple(self.get()->emotions()); })
      .def("is_open", &BoundConversation::is_open);
}

}  // namespace mien::python
