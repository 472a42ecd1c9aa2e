/* The thread that keeps a warm worker on every slot, gives them jobs, and stores what they say. */
#pragma once
#include "api/api.h"

struct tsu_scheduler;

/* Finds the devices, and makes one pool: of virtual GPUs on every card or, with none, of CPU slots. */
struct tsu_scheduler *tsu_scheduler_start(struct tsu_db *db, struct tsu_error *err);

/* Ends the workers, and puts their jobs back in the queue. Accepts NULL. */
void tsu_scheduler_stop(struct tsu_scheduler *scheduler);

/* What the routes need of it. Any thread may call these. */
struct tsu_api_host tsu_scheduler_host(struct tsu_scheduler *scheduler);
