"""BioViL-T's image model. Attribute names are those of the published state dict."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models import resnet50

from magda.tools.clip.biovil.pooler import WIDTH, Pooler


class _Trunk(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = resnet50()
        self.backbone_to_vit = nn.Conv2d(2048, WIDTH, 1, bias=False)
        self.vit_pooler = Pooler()
        self.missing_previous_emb = nn.Parameter(torch.zeros(1, WIDTH, 1, 1))

    def forward(self, films: Tensor) -> Tensor:
        net = self.encoder
        features = net.layer4(net.layer3(net.layer2(net.layer1[1:](self._first_block(films)))))
        grid: Tensor = self.backbone_to_vit(features)
        return grid

    def _first_block(self, films: Tensor) -> Tensor:
        """The stem and the first block, rearranged so that bfloat16 keeps their detail.

        The stem's channels are small ripples on large levels. Its answer to plain grey is taken out before rounding,
        and the block's first convolutions, which are pointwise, get it back through their biases.
        """
        net, block = self.encoder, self.encoder.layer1[0]
        # The reference repeats the film over three channels, which is the same as adding up their filters.
        filters = net.conv1.weight.sum(1, keepdim=True) / 255
        scale = (net.bn1.weight * (net.bn1.running_var + net.bn1.eps).rsqrt()).view(1, -1, 1, 1)
        black = net.bn1.bias.view_as(scale) - scale * net.bn1.running_mean.view_as(scale)
        level = (black + scale * 128 * filters.sum((1, 2, 3)).view_as(scale)).relu().bfloat16().float()
        stem = functional.conv2d(films, filters * scale.transpose(0, 1), (black - level).flatten(), 2, 3)
        ripples = torch.maximum(net.maxpool(stem), -level)

        def pointwise(layer: nn.Conv2d) -> Tensor:
            return functional.conv2d(ripples, layer.weight, layer.weight.flatten(1) @ level.flatten())

        inner = block.bn2(block.conv2(block.bn1(pointwise(block.conv1)).relu())).relu()
        output: Tensor = block.bn3(block.conv3(inner)) + block.downsample[1](pointwise(block.downsample[0]))
        return output.relu()


class ImageModel(nn.Module):
    """Films (batch, 1, 448, 448) in 0..255 to unit vectors (batch, 128) and raw patches (batch, 14, 14, 128).

    A second channel holds an earlier image of the same patient.
    """

    def __init__(self) -> None:
        super().__init__()
        self.encoder = _Trunk()
        layers = nn.Conv2d(2 * WIDTH, 128, 1, bias=False), nn.BatchNorm2d(128), nn.ReLU(), nn.Conv2d(128, 128, 1)
        self.projector = nn.ModuleDict({"model": nn.Sequential(*layers)})

    def forward(self, films: Tensor) -> tuple[Tensor, Tensor]:
        grid = self.encoder(films[:, :1])
        if films.shape[1] == 1:
            change = self.encoder.missing_previous_emb.expand_as(grid)
        else:
            change = self.encoder.vit_pooler(grid, self.encoder(films[:, 1:]))
        patches = self.projector["model"](torch.cat([grid, change], 1))
        return functional.normalize(patches.mean((2, 3))), patches.permute(0, 2, 3, 1)


def load_image_model(weights: Path) -> ImageModel:
    model = ImageModel()
    model.load_state_dict(torch.load(weights, map_location="cpu", weights_only=True))
    return model.eval()
