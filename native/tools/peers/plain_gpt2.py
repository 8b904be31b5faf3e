"""GPT-2 in PyTorch alone, which compare.py times on a machine that lacks transformers."""

import torch
from torch.nn import functional

# The keys and values of the positions that a block has read.
Past = tuple[torch.Tensor, torch.Tensor]


class PlainGPT2:
    """A model with random weights, sized by a GPT-2 config.json."""

    def __init__(self, config: dict[str, int], device: str) -> None:
        width, inner = config["n_embd"], config["n_inner"]
        self.heads, self.start = config["n_head"], config["bos_token_id"]
        nn = torch.nn
        self.tokens = nn.Embedding(config["vocab_size"], width)
        self.positions = nn.Embedding(config["n_positions"], width)
        self.blocks = nn.ModuleList(
            nn.ModuleList(
                [nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.Linear(width, width)]
                + [nn.LayerNorm(width), nn.Linear(width, inner), nn.Linear(inner, width)]
            )
            for _ in range(config["n_layer"])
        )
        self.norm = nn.LayerNorm(width)
        # GPT-2's own deviation. With the default of 1, softmax gives subnormal numbers, which are slow.
        nn.init.normal_(self.tokens.weight, std=0.02)
        self.layers = nn.ModuleList([self.tokens, self.positions, self.blocks, self.norm]).to(device)

    def logits(self, ids: torch.Tensor, cache: list[Past]) -> torch.Tensor:
        """Read a whole text, or else one token after those in the cache, which is updated."""
        read = cache[0][0].shape[2] if cache else 0
        x = self.tokens(ids) + self.positions.weight[read : read + ids.shape[1]]
        updated = []
        for i, (norm1, qkv, merge, norm2, up, down) in enumerate(self.blocks):
            q, k, v = (part.unflatten(2, (self.heads, -1)).transpose(1, 2) for part in qkv(norm1(x)).chunk(3, 2))
            if cache:
                k, v = torch.cat([cache[i][0], k], 2), torch.cat([cache[i][1], v], 2)
            updated.append((k, v))
            mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=not cache)
            x = x + merge(mixed.transpose(1, 2).flatten(2))
            x = x + down(functional.gelu(up(norm2(x)), approximate="tanh"))
        cache[:] = updated
        return functional.linear(self.norm(x), self.tokens.weight)

    def step(self, ids: torch.Tensor) -> None:
        """Compute the gradient of the loss on a text."""
        self.layers.zero_grad()
        functional.cross_entropy(self.logits(ids, [])[0, :-1], ids[0, 1:]).backward()
        self.tokens.weight.grad[0, 0].item()  # waits for a GPU

    def generate(self, count: int) -> None:
        """Decode greedily."""
        token = torch.tensor([[self.start]], device=self.tokens.weight.device)
        cache: list[Past] = []
        with torch.inference_mode():
            for _ in range(count):
                token = self.logits(token, cache).argmax(2)
        token.item()  # waits for a GPU
