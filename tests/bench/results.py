"""What a benchmark finds: gpuc's time, its peers' times, and whether each target was met."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Target:
    text: str
    met: bool | None  # None when what it compares with could not be measured
    # Of a target for speed: gpuc's relative to `versus`, and the least that meets it.
    versus: str = ""
    speed: float | None = None
    least: float | None = None


@dataclass
class Result:
    work: str
    seconds: float | None = None
    peers: dict[str, float] = field(default_factory=dict)  # seconds, by name
    details: list[str] = field(default_factory=list)  # such as "4300 GB/s"
    targets: list[Target] = field(default_factory=list)
    error: str | None = None

    def speed_ratio(self, peer: str) -> float | None:
        """Above 1 when gpuc is the faster."""
        return self.peers[peer] / self.seconds if self.seconds and peer in self.peers else None

    def with_rate(self, amount: float, unit: str) -> "Result":
        """Adds `amount` for each second, such as with_rate(n_bytes / 1e9, "GB/s")."""
        if self.seconds:
            self.details.append(f"{amount / self.seconds:.4g} {unit}")
        return self

    def expect(self, text: str, met: bool | None) -> "Result":
        self.targets.append(Target(text, met))
        return self

    def expect_ratio(self, peer: str, least: float, text: str = "") -> "Result":
        return self._expect_speed(text or f"{least:g}x {peer}", peer, self.speed_ratio(peer), least)

    def expect_within(self, seconds: float, text: str = "") -> "Result":
        text = text or duration_text(seconds)
        speed = seconds / self.seconds if self.seconds else None
        return self._expect_speed(text, "the target's speed", speed, 1)

    def _expect_speed(self, text: str, versus: str, speed: float | None, least: float) -> "Result":
        met = None if speed is None else speed >= least
        self.targets.append(Target(text, met, versus, speed, least))
        return self


def duration_text(seconds: float) -> str:
    for unit, scale in ("µs", 1e6), ("ms", 1e3):
        if seconds * scale < 999.5:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds:.3g} s"
