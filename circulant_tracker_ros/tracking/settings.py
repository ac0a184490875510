"""The tracking loop's settings. A belief is the log odds that the box is on the target."""

from dataclasses import dataclass

from ..settings import Settings, setting


@dataclass(frozen=True)
class TrackSettings(Settings):
    recover: bool = setting(True, "Report a loss and find the target again; false: the bare filter")
    search_frames: int = setting(
        1800, "Frames to search for a lost target before giving up; 0: no limit", 0, 10**9
    )
    confidence_calibration: str = setting("", "JSON file from calibrate; empty: the backend's own")
    # Each bar guards against a costlier mistake than the one before.
    follow_bar: float = setting(-1.0, "Belief below which the whole image is searched", -4, 4)
    learn_bar: float = setting(0.0, "Belief above which the backend learns", -4, 4)
    report_bar: float = setting(0.5, "Belief above which the state is tracking", -4, 3)
    return_bar: float = setting(1.5, "Belief above which it is so again, once lost", -4, 4)
    sure_bar: float = setting(2.0, "Belief above which a view counts as the target's", -4, 4)
    identity_bar: float = setting(0.8, "Identity score that a long break comes to ask for", 0, 1)
    break_time: float = setting(0.5, "Seconds unseen that make one break", 0.01, 60)
    break_distance: float = setting(1.3, "Target sizes off course that make one break", 0.01, 60)
    heal_time: float = setting(0.4, "Seconds of sure tracking in which breaks fade", 0.01, 60)
    # Longer than a passer-by takes to draw the box away.
    view_delay: float = setting(1.5, "Seconds that a view waits before it is learnt", 0, 10)
    check_time: float = setting(0.3, "Most seconds between checks of a steady target", 0, 1)
