import time


def best_seconds(*jobs, rounds=5):
    """The best time of each job, taking turns. The first round warms up."""
    times = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, seconds in zip(jobs, times, strict=True):
            started = time.perf_counter()
            job()
            seconds.append(time.perf_counter() - started)
    return [min(seconds[1:]) for seconds in times]
