/* Everything that the tests share, in one include. */
#ifndef SUPPORT_SUPPORT_H
#define SUPPORT_SUPPORT_H

#include "support/check.h"
#include "support/pools.h"
#include "support/probe.h"
#include "support/scenes.h"
#include "support/sync.h"
#include "support/threads.h"

#include <errno.h>
#include <filch/filch.h>
#include <stdatomic.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
