"""BioViL-T's image model. Attribute names are those of the published state dict."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models import resnet50

from magda.vision.biovil.pooler import WIDTH, Pooler


class _Trunk(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = resnet50()
        self.backbone_to_vit = nn.Conv2d(2048, WIDTH, 1, bias=False)
        self.vit_pooler = Pooler()
        self.missing_previous_emb = nn.Parameter(torch.zeros(1, WIDTH, 1, 1))

    def forward(self, films: Tensor) -> Tensor:
        net = self.encoder
        # The reference repeats the film over three channels, which is the same as adding up their filters.
        stem = functional.conv2d(films, net.conv1.weight.sum(1, keepdim=True) / 255, stride=2, padding=3)
        features = net.layer4(net.layer3(net.layer2(net.layer1(net.maxpool(net.relu(net.bn1(stem)))))))
        grid: Tensor = self.backbone_to_vit(features)
        return grid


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
