"""Large Separable Kernel Attention (Lau et al., arXiv:2309.01439), as C5LS uses it."""

from torch import Tensor, nn

# For each kernel size: the dilation, and the length of the dilated pair.
_DILATED = {7: (2, 3), 11: (2, 5), 23: (3, 7)}


class LSKA(nn.Module):
    def __init__(self, channels: int, kernel: int) -> None:
        super().__init__()
        dilation, length = _DILATED[kernel]
        # Departure: C5LS's Eq. 1 shows one pair of convolutions; LSKA itself has these two.
        self.near = _separable(channels, 2 * dilation - 1, 1)
        self.far = _separable(channels, length, dilation)
        self.mix = nn.Conv2d(channels, channels, 1)
        # Departure: an attention of 1 at the start leaves pretrained features as they are.
        nn.init.zeros_(self.mix.weight)
        nn.init.ones_(self.mix.get_parameter("bias"))

    def forward(self, features: Tensor) -> Tensor:
        return features * self.mix(self.far(self.near(features)))


def _separable(channels: int, length: int, dilation: int) -> nn.Sequential:
    reach = dilation * (length // 2)
    return nn.Sequential(
        nn.Conv2d(channels, channels, (1, length), 1, (0, reach), dilation, groups=channels),
        nn.Conv2d(channels, channels, (length, 1), 1, (reach, 0), dilation, groups=channels),
    )
