from taskloft.platform import metrics

SCHEDULE = {}


def scheduled(cron):
    def register(job):
        SCHEDULE[job.__name__] = (cron, job)
        return job

    return register


def run(db, name):
    _, job = SCHEDULE[name]
    with db.try_session_lock(f"job:{name}") as held:
        if held:
            job(db)
            metrics.set_to_now("job_last_success", job=name)
