"""From the network's maps to what may be said of a film."""

from magda.imaging.radiograph import Radiograph
from magda.tools.anatomy import checks, measures
from magda.tools.anatomy.anatomy import Anatomy
from magda.tools.anatomy.outline import Outline, trace


def anatomy_from_maps(maps: checks.Map, mirrored: bool, film: Radiograph) -> Anatomy:
    """`maps` are log-odds over the exposed film: the lung on the picture's left, the other lung, and the heart."""
    lung_maps, heart_map = maps[:2], maps[2]
    on_left, on_right, heart = (_believed(log_odds, film) for log_odds in maps)
    contacts = checks.edge_contacts(lung_maps.max(0))
    cut_off = tuple(edge for edge, contact in contacts.items() if contact > checks.CUT_OFF_CONTACT)
    if not (on_left and on_right and checks.are_lungs(on_left, on_right)):
        # The rest may be missing because it is off the film, which one lung is enough to tell.
        return Anatomy(cut_off=cut_off if on_left or on_right else ())
    if heart and not checks.is_heart(heart, on_left, on_right):
        heart = None
    right, left = (on_right, on_left) if mirrored else (on_left, on_right)
    if not checks.are_areas_sure(lung_maps):
        # Opaque lung beside the heart is easily drawn as heart, so the ratio goes too.
        return Anatomy(right, left, heart, mirrored, cut_off)

    found: dict[str, float] = {}
    has_both_walls = max(contacts["left"], contacts["right"]) < checks.WALL_LOST_CONTACT
    if heart and has_both_walls and checks.are_widths_sure(lung_maps, heart_map):
        found |= measures.heart_size(right, left, heart)
    if not cut_off:
        found |= measures.lung_sizes(right, left, film)
        if not mirrored:
            found |= measures.asymmetries(right, left, heart)
    rounded = {name: round(value, 4) for name, value in found.items()}
    return Anatomy(right, left, heart, mirrored, cut_off, rounded)


def _believed(log_odds: checks.Map, film: Radiograph) -> Outline | None:
    outline = trace(log_odds, film.exposed)
    if outline and checks.is_organ(outline, log_odds, film.exposed):
        return outline
    return None
