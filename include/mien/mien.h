/* Mien's C API, for game engines and other languages. It needs C99.
 *
 *   mien_conversation* conversation = NULL;
 *   mien_performer* performer = NULL;
 *   mien_reply* reply = NULL;
 *   mien_performer_options options = MIEN_OPTIONS(mien_performer_options);
 *   options.rig = "arkit";
 *   options.sample_rate = 48000;
 *   if (mien_conversation_new(NULL, &conversation) || mien_performer_new(&options, &performer) ||
 *       mien_conversation_reply(conversation, "I got the job!", performer, NULL, &reply)) {
 *     puts(mien_last_error());
 *   }
 *   mien_performer_read_audio(performer, block, 512, 2, NULL);     in the audio callback
 *   mien_performer_current_frame(performer, values, 64, NULL);     when drawing
 *   mien_reply_free(reply);
 *   mien_performer_free(performer);
 *   mien_conversation_free(conversation);
 *
 * Threads: any thread may call any function on any handle, at the same time as others, until the handle is
 * freed. A callback must not wait for, or free, the handle that called it. Weights are immutable, and all
 * handles in a process that use a model share one copy of it.
 *
 * Ownership: what a function gives through a pointer to a non-const pointer is the caller's, to be freed with
 * the matching _free function, in any order; freeing NULL does nothing. After a failure that pointer is NULL.
 * A const pointer is borrowed from the handle or result that it came from. Mien keeps no pointer that it is
 * given, apart from callbacks and their `user`.
 *
 * Errors: a function that can fail returns a mien_status, and mien_last_error() has the cause. The others
 * give 0 or NULL for a NULL handle. No exception leaves the library. It never prints or exits, and leaves
 * signal handling and the locale alone.
 *
 * Options: pass NULL for the defaults, or start from MIEN_OPTIONS(type), which zeroes the struct and sets its
 * `size`. Zero and NULL always mean the default. Later versions add fields only at the end, of options and of
 * results, so a program keeps working with a newer library. The C++ headers in mien/api say more about each.
 *
 * All text is UTF-8 and ends with a zero byte, unless a length goes with it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "mien/export.h"

#ifdef __cplusplus
#define MIEN_OPTIONS(type) (type{sizeof(type)})
extern "C" {
#else
#define MIEN_OPTIONS(type) ((type){.size = sizeof(type)})
#endif

typedef enum mien_status {
  MIEN_OK = 0,
  MIEN_WRONG_CALL = 1, /* such as NULL, a number out of range, or a buffer that is too small */
  MIEN_FAILED = 2,     /* bad input or a failure, such as invalid UTF-8, a missing file or a server's error */
  MIEN_OUT_OF_MEMORY = 3
} mien_status;

/* The cause of this thread's last failure, in one line. It is valid until the thread's next failure. */
MIEN_API const char* mien_last_error(void);
MIEN_API const char* mien_version(void);
/* For a program that packs Mien's files elsewhere, before it makes any handle. NULL undoes the call. */
MIEN_API mien_status mien_set_data_folder(const char* folder);    /* it holds models/ and assets/ */
MIEN_API mien_status mien_set_program_folder(const char* folder); /* it holds mien-espeak.so and the like */
MIEN_API void mien_text_free(char* text);

/* Classifying */

typedef struct mien_classifier mien_classifier;

typedef struct mien_classifier_options {
  size_t size;
  const char* model;    /* a shipped model's name, or a file */
  const char* labels;   /* goemotions, ekman, ren, desg, actions or a file */
  const char* language; /* "en" or "zh"; by default it is detected in each text */
} mien_classifier_options;

typedef struct mien_classification {
  const char* label; /* the one with the highest score */
  int index;         /* its place among the classifier's labels */
  float score;
  const float* scores; /* one for each label, from 0 to 1 */
  size_t score_count;
  const int* present; /* the places of all labels that reach their threshold */
  size_t present_count;
  const char* language; /* "en", "zh" or "und" */
  int supported;        /* 0 for a language that the model does not know */
  int has_affect;       /* 0 for a model whose labels are not emotions */
  float intensity;      /* 0 to 1 */
  float valence;        /* -1 to 1 */
  float arousal;        /* -1 to 1 */
} mien_classification;

/* The words that raise a text's label most, strongest first. */
typedef struct mien_words {
  size_t count;
  const char* const* words;
  const float* weights;
} mien_words;

MIEN_API mien_status mien_classifier_new(const mien_classifier_options* options,
                                         mien_classifier** classifier);
MIEN_API void mien_classifier_free(mien_classifier* classifier);
MIEN_API size_t mien_classifier_label_count(const mien_classifier* classifier);
/* NULL past the last. */
MIEN_API const char* mien_classifier_label(const mien_classifier* classifier, size_t index);

MIEN_API mien_status mien_classify(const mien_classifier* classifier, const char* text,
                                   mien_classification** result);
/* Fills `count` results, each to be freed, on up to `threads` threads; 0 for one a core. */
MIEN_API mien_status mien_classify_all(const mien_classifier* classifier, const char* const* texts,
                                       size_t count, int threads, mien_classification** results);
MIEN_API void mien_classification_free(mien_classification* result);
MIEN_API mien_status mien_driving_words(const mien_classifier* classifier, const char* text,
                                        mien_words** words);
MIEN_API void mien_words_free(mien_words* words);

/* Performing */

#define MIEN_FRAMES_PER_SECOND 60

typedef struct mien_performer mien_performer;
typedef struct mien_performance mien_performance; /* one text on its way through a performer */

typedef struct mien_performer_options {
  size_t size;
  const char* rig;         /* ren-xin (the default), arkit, vrm, vtube-studio, three-servo, or a rig file */
  const char* character;   /* a character file, for its rig and voices */
  int play;                /* play by itself, to the speaker */
  const char* device;      /* the speaker, by a part of its name */
  const char* const* send; /* play by itself, to these URLs, as `mien say --send` */
  size_t send_count;
  int keep_alive;  /* blink and breathe between texts */
  int sample_rate; /* from 8,000 to 192,000; by default the voice's own */
  int silent;      /* use no voice: lips follow the text */
  const char* voice;
  const char* chinese_voice;
  const char* tts_url; /* an OpenAI-compatible speech server */
  const char* tts_model;
  double tts_timeout; /* seconds */
  const char* styles;
  const char* classifier;
  const char* language;
  const char* actions;
  const char* emotion_map;
  const double* intensity; /* from 0 to 1; by default it follows the classifier's score */
  const double* hold;      /* seconds for which an action stays at least; by default 1 */
  void (*on_note)(void* user, const char* note); /* takes one-line notes for the user, on any thread */
  void* user;
} mien_performer_options;

typedef struct mien_channel {
  const char* name;
  double min;
  double max;
  double rest;
} mien_channel;

typedef struct mien_sentence {
  const char* text;
  const char* emotion;
  const char* action;
  const char* language;
  double intensity;
  double start; /* of its sound, in seconds */
  double end;
} mien_sentence;

typedef struct mien_performance_options {
  size_t size;
  const char* emotion; /* one emotion or action for every sentence */
  const double* intensity;
  const char* const* never; /* emotions or actions not to show, whatever asks for them */
  size_t never_count;
  const char* instead;
  int starts_in_reasoning;
  const int16_t* recording; /* mono samples of the text being spoken, played in place of the voice */
  size_t recording_length;
  int recording_rate;
  /* Called as each sentence begins, on the thread that pulls or on one of the performer's. It must not pull.
   */
  void (*on_sentence)(void* user, const mien_sentence* sentence);
  void* user;
} mien_performance_options;

/* A sixtieth of a second. */
typedef struct mien_frame {
  double time;         /* seconds into the audio */
  const float* values; /* one for each channel */
  size_t value_count;
  const int16_t* samples; /* its sound, mono */
  size_t sample_count;
} mien_frame;

/* A whole text, from rest to rest. */
typedef struct mien_clip {
  const int16_t* samples; /* mono */
  size_t sample_count;
  int sample_rate;
  const float* frames; /* frame_count rows of channel_count values; row n belongs at n / 60 seconds */
  size_t frame_count;
  size_t channel_count;
  const mien_sentence* const* sentences;
  size_t sentence_count;
} mien_clip;

/* How much of a text reached the listener. */
typedef struct mien_heard {
  const char* text;
  int cancelled;
} mien_heard;

MIEN_API mien_status mien_performer_new(const mien_performer_options* options, mien_performer** performer);
/* Cancels what is left. One that plays by itself first brings the robot to rest. */
MIEN_API void mien_performer_free(mien_performer* performer);
MIEN_API size_t mien_performer_channel_count(const mien_performer* performer);
/* NULL past the last. */
MIEN_API const mien_channel* mien_performer_channel(const mien_performer* performer, size_t index);
MIEN_API int mien_performer_sample_rate(const mien_performer* performer);
/* NULL when there is sound, and otherwise why there is none. The frames come all the same. */
MIEN_API const char* mien_performer_why_silent(const mien_performer* performer);

/* As fast as it can, and apart from whatever is queued or playing. */
MIEN_API mien_status mien_performer_render(const mien_performer* performer, const char* text,
                                           const mien_performance_options* options, mien_clip** clip);
MIEN_API void mien_clip_free(mien_clip* clip);

/* Queues a whole text, and returns at once. `performance` may be NULL. */
MIEN_API mien_status mien_performer_say(mien_performer* performer, const char* text,
                                        const mien_performance_options* options,
                                        mien_performance** performance);
/* Queues a text that is still to be fed. */
MIEN_API mien_status mien_performer_begin(mien_performer* performer, const mien_performance_options* options,
                                          mien_performance** performance);
MIEN_API mien_status mien_performer_cancel(mien_performer* performer);
/* 1 while any performance is not over. */
MIEN_API int mien_performer_busy(const mien_performer* performer);
/* Waits until all that has been begun is over. Unless it plays by itself, another thread must be pulling. */
MIEN_API mien_status mien_performer_wait(mien_performer* performer);

/* Pulls a frame, sixty times a second, and never waits. It is NULL while the face is at rest with nothing to
 * say, and valid until the next pull by any thread. */
MIEN_API mien_status mien_performer_next(mien_performer* performer, const mien_frame** frame);
/* The same, waiting for each sentence. It is NULL once all is performed and the face is at rest. */
MIEN_API mien_status mien_performer_wait_next(mien_performer* performer, const mien_frame** frame);
/* Pulls `length` samples for each of `channels` interleaved channels, with silence where there is nothing to
 * say. It never waits for a voice. `active`, unless NULL, is set to 0 when all of the block was such rest. */
MIEN_API mien_status mien_performer_read_audio(mien_performer* performer, float* samples, size_t length,
                                               int channels, int* active);
MIEN_API mien_status mien_performer_read_audio_int16(mien_performer* performer, int16_t* samples,
                                                     size_t length, int channels, int* active);
/* Copies the frame to draw now. `capacity` is the room in `values`. `time` may be NULL. */
MIEN_API mien_status mien_performer_current_frame(const mien_performer* performer, float* values,
                                                  size_t capacity, double* time);

/* Takes `length` more bytes, cut anywhere, and never waits. After a cancel they are dropped. */
MIEN_API mien_status mien_performance_feed(mien_performance* performance, const char* chunk, size_t length);
/* 1 while much text is waiting to be spoken. */
MIEN_API int mien_performance_full(const mien_performance* performance);
MIEN_API mien_status mien_performance_end(mien_performance* performance);
MIEN_API mien_status mien_performance_cancel(mien_performance* performance);
/* `heard` is NULL until the text has been performed or cancelled. Fails with what broke it off, if anything.
 */
MIEN_API mien_status mien_performance_outcome(const mien_performance* performance, mien_heard** heard);
/* Waits for that. `heard` may be NULL. */
MIEN_API mien_status mien_performance_wait(const mien_performance* performance, mien_heard** heard);
MIEN_API void mien_heard_free(mien_heard* heard);
/* Ends the text, which plays on. */
MIEN_API void mien_performance_free(mien_performance* performance);

/* Talking */

typedef struct mien_conversation mien_conversation;

typedef struct mien_conversation_options {
  size_t size;
  const char* character; /* mien (the default), plain, or a character file */
  int no_tact;           /* allow any emotion and any reply, whatever the news */
  const char* language;
  const char* model; /* a reply model's name or file */
  const char* classifier;
  const int* seed; /* with a seed or a temperature, the words are drawn */
  const double* temperature;
  const char* llm_url; /* an OpenAI-compatible server that writes the replies */
  const char* llm_model;
  double llm_timeout; /* seconds of silence */
  int llm_max_tokens;
} mien_conversation_options;

typedef struct mien_reply_options {
  size_t size;
  const char* emotion; /* by default the character chooses it */
  /* Gets the reply on the calling thread, in pieces when an LLM writes it. Of the conversation's functions it
   * may call only mien_conversation_interrupt(). */
  void (*on_text)(void* user, const char* piece);
  void (*on_sentence)(void* user, const mien_sentence* sentence); /* with a performer, as in its options */
  void* user;
} mien_reply_options;

typedef struct mien_reply {
  const char* text;
  const char* emotion; /* of the reply */
  const char* heard;   /* the emotion of the turn that it answers */
  const char* language;
  const char* writer;                   /* "model", "llm", "script" or "safeguard" */
  int interrupted;                      /* while it was being written */
  const mien_performance_options* face; /* to say or render `text` with tact */
} mien_reply;

MIEN_API mien_status mien_conversation_new(const mien_conversation_options* options,
                                           mien_conversation** conversation);
/* A new, empty conversation with the same options. It reads no file, and shares all but the history. */
MIEN_API mien_status mien_conversation_another(const mien_conversation* conversation,
                                               mien_conversation** another);
MIEN_API void mien_conversation_free(mien_conversation* conversation);

/* Hears the text and answers it, first interrupting a reply that is still being performed. Unless `performer`
 * is NULL, it gets the reply as that is written, and goes on with it after this returns. `reply` may be NULL.
 */
MIEN_API mien_status mien_conversation_reply(mien_conversation* conversation, const char* text,
                                             mien_performer* performer, const mien_reply_options* options,
                                             mien_reply** reply);
MIEN_API void mien_reply_free(mien_reply* reply);
/* Stops the writing and the performance of the present reply. The conversation keeps as much as was heard. */
MIEN_API mien_status mien_conversation_interrupt(mien_conversation* conversation);
/* Adds a turn without answering it: the character's if `own`, and otherwise the user's. */
MIEN_API mien_status mien_conversation_add(mien_conversation* conversation, const char* text, int own);
MIEN_API mien_status mien_conversation_reset(mien_conversation* conversation);
/* Loads now what the first reply in "en" or "zh" would otherwise wait for. */
MIEN_API mien_status mien_conversation_warm_up(const mien_conversation* conversation, const char* language);

/* In the format of `mien chat --save`. A load that fails leaves the conversation as it was. */
MIEN_API mien_status mien_conversation_save(const mien_conversation* conversation, const char* path);
MIEN_API mien_status mien_conversation_load(mien_conversation* conversation, const char* path);
/* `json` is freed with mien_text_free(). */
MIEN_API mien_status mien_conversation_to_json(const mien_conversation* conversation, char** json);
MIEN_API mien_status mien_conversation_load_json(mien_conversation* conversation, const char* json);

#ifdef __cplusplus
}
#endif
