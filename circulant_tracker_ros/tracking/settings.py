"""The tracking loop's settings. A belief is the log odds that the box is on the target."""

from dataclasses import dataclass

from ..settings import Settings, setting


@dataclass(frozen=True)
class TrackSettings(Settings):
    recover: bool = setting(True, "Report a loss and find the target again; false: the bare filter")
    search_frames: int = setting(
        1800, "Frames to search for a lost target before giving up; 0: no limit", 0, 10**9
    )
    pursue: bool = setting(False, "While lost, move the box with a copy that goes on learning")
    confidence_calibration: str = setting("", "JSON file from calibrate; empty: the backend's own")

    # Each bar guards against a costlier mistake than the one before.
    follow_bar: float = setting(-1.0, "Belief below which the whole image is searched", -4, 4)
    learn_bar: float = setting(0.0, "Belief above which the backend learns", -4, 4)
    report_bar: float = setting(0.5, "Belief above which the state is tracking", -4, 3)
    return_bar: float = setting(1.5, "Belief above which it is so again, once lost", -4, 4)
    sure_bar: float = setting(2.0, "Belief above which a view counts as the target's", -4, 4)
    # A sheet that slides over the target keeps the belief up, and only the box's fit gives it away.
    fit_bar: float = setting(0.0, "Log odds of a fitting box, below which doubt grows", -10, 4)

    # Laxer values of these follow a lone target through more, and stray more in a crowd.
    identity_bar: float = setting(0.8, "Identity score that a long break comes to ask for", 0, 1)
    margin_weight: float = setting(0.9, "Of looking unlike the others, after a short break", 0, 5)
    break_time: float = setting(0.75, "Seconds unseen or in doubt that make one break", 0.01, 60)
    break_distance: float = setting(1.3, "Target sizes off course that make one break", 0.01, 60)
    break_fall: float = setting(0.33, "Sudden fall in identity that makes one break", 0.01, 60)
    break_growth: float = setting(0.1, "Sudden growth of the box that makes one break", 0.01, 60)
    heal_time: float = setting(0.4, "Seconds of sure tracking in which breaks fade", 0.01, 60)
    # Longer than it takes to notice that the box is leaving the target.
    view_delay: float = setting(1.2, "Seconds that a view waits before it is learnt", 0, 10)

    apart_iou: float = setting(0.2, "Overlap below which two boxes are two things", 0.01, 0.9)
    distractor_time: float = setting(0.7, "Seconds for which a distractor's place holds", 0.01, 60)
    momentum: float = setting(0.6, "Share of its speed that the box is expected to keep", 0, 1)

    miss_time: float = setting(0.6, "Seconds that a detector may miss it for; 0: no limit", 0, 600)
    detector_weight: float = setting(8.0, "Log odds of a detection that is right on course", 0, 20)
    detector_gain: float = setting(0.7, "Share of the way that a box moves to its detection", 0, 1)

    # These set the cost of a frame.
    check_time: float = setting(0.3, "Most seconds between checks of a steady target", 0, 1)
    rest_time: float = setting(0.07, "Most seconds that a further target skips the backend", 0, 0.2)
    search_time: float = setting(
        0.0, "Least seconds between checks while a search has no lead", 0, 1
    )
    lesson_time: float = setting(0.25, "Least seconds between views that are learnt", 0, 60)
    survey_time: float = setting(2.0, "Seconds between surveys for look-alikes", 0, 600)
