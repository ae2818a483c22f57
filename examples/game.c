/* A game character answers the player, on the game's own clock: game "I got the job!" */
#include <mien/mien.h>
#include <stdio.h>
#include <stdlib.h>

enum { kBlock = 512, kRate = 48000, kMostChannels = 128 };

static void check(mien_status status) {
  if (status == MIEN_OK) return;
  fprintf(stderr, "%s\n", mien_last_error());
  exit(1);
}

static void show_subtitle(void* user, const mien_sentence* sentence) {
  (void)user;
  printf("[%s] %s\n", sentence->action, sentence->text);
}

int main(int argc, char** argv) {
  mien_performer_options body = MIEN_OPTIONS(mien_performer_options);
  body.rig = "arkit";
  body.sample_rate = kRate;
  mien_performer* performer = NULL;
  check(mien_performer_new(&body, &performer));
  if (mien_performer_why_silent(performer)) puts(mien_performer_why_silent(performer));

  mien_conversation* conversation = NULL;
  check(mien_conversation_new(NULL, &conversation));
  mien_reply_options options = MIEN_OPTIONS(mien_reply_options);
  options.on_sentence = show_subtitle;
  check(mien_conversation_reply(conversation, argc > 1 ? argv[1] : "Hello!", performer, &options, NULL));

  for (int active = 1; active || mien_performer_busy(performer);) {
    float stereo[2 * kBlock]; /* The game's audio callback does this, */
    check(mien_performer_read_audio(performer, stereo, kBlock, 2, &active));
    float blend_shapes[kMostChannels]; /* and its drawing this. */
    check(mien_performer_current_frame(performer, blend_shapes, kMostChannels, NULL));
  }
  printf("%zu blend shapes, from %s on\n", mien_performer_channel_count(performer),
         mien_performer_channel(performer, 0)->name);

  mien_conversation_free(conversation);
  mien_performer_free(performer);
  return 0;
}
