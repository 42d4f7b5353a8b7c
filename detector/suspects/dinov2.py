"""DINOv2-small (Oquab et al. 2023) on torch's own transformer layers."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

PATCH = 14
WIDTH = 384
HEADS = 6
DEPTH = 12
PRETRAINED_GRID = 37
MEAN = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
STD = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)


class Dinov2(nn.Module):
    """From the weights that Hugging Face publishes, without the final normalisation."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        weights = load_file(file)
        self.embed = nn.Conv2d(3, WIDTH, PATCH, stride=PATCH)
        self.embed.load_state_dict(_under(weights, "embeddings.patch_embeddings.projection."))
        positions = weights["embeddings.position_embeddings"]
        self.class_token = nn.Parameter(weights["embeddings.cls_token"] + positions[:, :1])
        self.positions = nn.Parameter(positions[:, 1:].mT.unflatten(2, (PRETRAINED_GRID, -1)))
        self.blocks = nn.Sequential(
            *(block_of(_under(weights, f"encoder.layer.{index}.")) for index in range(DEPTH))
        )

    def forward(self, images: Tensor) -> Tensor:
        """(n, 3, h, w) in 0 to 1 gives (n, WIDTH, h / PATCH, w / PATCH)."""
        patches = self.embed((images - MEAN.to(images)) / STD.to(images))
        grid = patches.shape[2:]
        patches = patches + functional.interpolate(self.positions, grid, mode="bicubic")
        tokens = torch.cat([self.class_token.expand(len(images), 1, -1), patches.flatten(2).mT], 1)
        return self.blocks(tokens)[:, 1:].mT.unflatten(2, grid)


def _under(weights: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): w for name, w in weights.items() if name.startswith(prefix)}


def block_of(weights: dict[str, Tensor]) -> nn.Module:
    block = nn.TransformerEncoderLayer(
        WIDTH, HEADS, 4 * WIDTH, 0, "gelu", 1e-6, batch_first=True, norm_first=True
    )
    # Torch's layer has no LayerScale, so each is folded into the projection before it.
    scale1, scale2 = weights["layer_scale1.lambda1"], weights["layer_scale2.lambda1"]
    state: dict[str, Tensor] = {}
    for part, shape in (("weight", (-1, 1)), ("bias", (-1,))):
        qkv = [weights[f"attention.attention.{name}.{part}"] for name in ("query", "key", "value")]
        state |= {
            f"self_attn.in_proj_{part}": torch.cat(qkv),
            f"self_attn.out_proj.{part}": weights[f"attention.output.dense.{part}"]
            * scale1.view(shape),
            f"linear1.{part}": weights[f"mlp.fc1.{part}"],
            f"linear2.{part}": weights[f"mlp.fc2.{part}"] * scale2.view(shape),
            f"norm1.{part}": weights[f"norm1.{part}"],
            f"norm2.{part}": weights[f"norm2.{part}"],
        }
    block.load_state_dict(state)
    return block
