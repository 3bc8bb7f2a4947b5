"""How many films lose lung to BioViL-T's centre crop, and to the view that holds the lungs. No CLIP model runs.

python -m benchmarks.lung_view FOLDER_OF_FILMS

The lungs are those that the anatomy tool outlines.
"""

import sys
from pathlib import Path

import numpy as np

from magda.imaging.radiograph import Region
from magda.imaging.reader import read_radiograph
from magda.settings import load_settings
from magda.tools import ToolContext
from magda.tools.anatomy import AnatomyTool
from magda.tools.clip.biovil.tool import centre_crop
from magda.tools.clip.framing import holding_lungs

GRID = 256
MUCH = 0.05


def share_lost(lungs, crop):
    left, top, right, bottom = np.round(crop.in_pixels((GRID, GRID))).astype(int)
    return 1 - lungs[top:bottom, left:right].sum() / lungs.sum()


def main(folder):
    tool = AnatomyTool(ToolContext.from_settings(load_settings()))
    paths = sorted(folder.iterdir())
    before, after, moved = [], [], 0
    for path in paths:
        film = read_radiograph(path.read_bytes())
        anatomy, crop = tool.measure(film), centre_crop(film)
        if anatomy.plausible:
            lungs, view = anatomy.weights(Region(), (GRID, GRID)), holding_lungs(crop, anatomy.lung_box())
            before.append(share_lost(lungs, crop))
            after.append(share_lost(lungs, view))
            moved += view != crop
    print(f"{len(before)} of {len(paths)} films have outlines; the crop was moved or widened on {moved}.")
    for name, losses in (("Centre crop", before), ("Lung view", after)):
        print(f"{name}: {sum(loss > MUCH for loss in losses)} lose over {MUCH:.0%}; the worst loses {max(losses):.0%}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
