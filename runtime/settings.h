/* runtime/settings.h: what can be changed while a pool runs, other than its sizes and bound.
 *
 * These only store and load. Making a change take effect is the job of tuning.c.
 */
#ifndef FILCH_RUNTIME_SETTINGS_H
#define FILCH_RUNTIME_SETTINGS_H

#include <filch/config.h>

typedef filch_policy (*filch_handler)(filch_pool *pool, filch_task task, void *ctx);

struct filch_keep_alive {
    int64_t time;
    bool applies_to_core;
};

struct filch_timer_policy {
    bool run_delayed;
    bool continue_periodic;
};

struct filch_settings;

/* NULL if there is no memory. */
struct filch_settings *filch_settings_create(const filch_config *config);
void filch_settings_destroy(struct filch_settings *settings);

/* A sealed pool's public setters refuse. */
void filch_settings_seal(struct filch_settings *settings);
bool filch_settings_are_sealed(const struct filch_settings *settings);

bool filch_keep_alive_is_valid(struct filch_keep_alive keep_alive);
struct filch_keep_alive filch_settings_keep_alive(const struct filch_settings *settings);

/* Changes the parts that are not NULL. Returns 0 or -EINVAL. */
int filch_settings_set_keep_alive(struct filch_settings *settings, const int64_t *time,
                                  const bool *applies_to_core);

bool filch_policy_is_valid(filch_policy policy);

/* Asks the handler, if there is one. */
filch_policy filch_settings_policy_for(const struct filch_settings *settings, filch_pool *pool,
                                       filch_task task);
void filch_settings_set_policy(struct filch_settings *settings, filch_policy policy);

/* Returns 0 or -ENOMEM. */
int filch_settings_set_handler(struct filch_settings *settings, filch_handler handler, void *ctx);

struct filch_timer_policy filch_settings_timer_policy(const struct filch_settings *settings);
void filch_settings_set_timer_policy(struct filch_settings *settings,
                                     struct filch_timer_policy policy);

#endif
