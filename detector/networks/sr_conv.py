"""SR-YOLO's downsampling: space-to-depth, then RFAConv (Zhang et al., arXiv:2304.03198)."""

from torch import Tensor, nn
from torch.nn import functional

from detector.yolo import Conv

_FIELD = 9


class SRConv(nn.Module):
    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__()
        stacked = 4 * in_channels
        spread = _FIELD * stacked
        # Departure: the text says global pooling; RFAConv pools each 3 x 3 field.
        self.attention = nn.Sequential(
            nn.AvgPool2d(3, 1, 1), nn.Conv2d(stacked, spread, 1, groups=stacked, bias=False)
        )
        self.fields = Conv(stacked, spread, 3, g=stacked, act=nn.ReLU())
        # RFAConv lays the fields out as 3H x 3W and strides by 3, which is this 1 x 1.
        # Departure: it ends in ReLU; SiLU matches the layer that this one replaces.
        self.merge = Conv(spread, out_channels, 1)

    def forward(self, features: Tensor) -> Tensor:
        stacked = functional.pixel_unshuffle(features, 2)
        # Departure: Eq. 1 reads as if softmax covered the product; it covers the weights alone.
        weights = self.attention(stacked).unflatten(1, (-1, _FIELD)).softmax(2).flatten(1, 2)
        fields = self.fields(stacked)
        return self.merge(fields * weights.to(fields.dtype))
