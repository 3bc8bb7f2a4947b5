"""The part of a film that `compact` looks at."""

from magda.imaging.radiograph import Region

# Shares of the lungs' width and height. Fluid hides a lung's base, and so the margin is widest there.
BESIDE, ABOVE, BELOW = 0.07, 0.08, 0.17


def fitted_view(exposed: Region, lungs: Region | None) -> Region:
    """The lungs and a margin, so that more of the network's patches fall on them. With no lungs, the whole film."""
    if lungs is None:
        return exposed
    width, height = lungs.right - lungs.left, lungs.bottom - lungs.top
    # A lung that is white has no outline. The view must still hold it.
    height = max(height, 0.6 * width)
    return Region(
        max(exposed.left, lungs.left - BESIDE * width),
        max(exposed.top, lungs.top - ABOVE * height),
        min(exposed.right, lungs.right + BESIDE * width),
        min(exposed.bottom, lungs.top + (1 + BELOW) * height),
    )
