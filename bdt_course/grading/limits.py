"""What a submission may use. Each field is a setting: ``c.BdtLimits.memory_mb = 4096`` in nbgrader_config.py."""

from dataclasses import dataclass

from bdt_course.exercises.stopping import FAMILY_SECONDS

MB = 1 << 20
CUT = "\n[output cut]\n"


@dataclass(frozen=True)
class Limits:
    """Times count the processor's work and sleep, but not waiting for a turn, so load changes no mark."""

    cell_seconds: float = 30.0
    family_seconds: float = FAMILY_SECONDS
    submission_seconds: float = 900.0
    memory_mb: int = 1024
    disk_mb: int = 256
    processes: int = 64
    output_kb: int = 100
    images_mb: int = 4
    submission_mb: int = 200
    files: int = 5000
    cells: int = 3000
    readable: tuple[str, ...] = ()
    environment: tuple[str, ...] = ()


class NeedsAttention(Exception):
    """No mark can be given with confidence. The message says why, and what the instructor can do."""


class TryAgain(NeedsAttention):
    """The cause may be on the grader's side, so the next run should try the same submission again."""
