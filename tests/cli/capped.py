import os
import resource


def caps(seconds=20, megabytes=1024):
    """Processor time, unlike the clock, does not depend on the machine's load. The caps are several times
    what is needed, and a fraction of what quadratic growth would take."""
    if "ASAN_OPTIONS" in os.environ:  # ASan reserves terabytes of address space
        return {}

    def apply():
        stacks = 16 * os.cpu_count()
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_AS, ((megabytes + stacks) << 20,) * 2)

    # Further arenas of malloc reserve address space that they never use.
    return {"preexec_fn": apply, "env": os.environ | {"MALLOC_ARENA_MAX": "1"}, "timeout": 900}
