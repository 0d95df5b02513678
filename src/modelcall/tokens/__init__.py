"""Text to token ids and back, by byte-pair encoding (BPE).

Read the modules in this order:

- `words`: the whole idea, on the letters of whole words, as plainly as it can be written.
- `splitting`: how text is cut into chunks before any merging.
- `tokenizer`: encoding and decoding on bytes.
- `chain`, `merging` and `training`: the same answers as `words` gives, in near-linear time.
- `pretrained`: a real model's vocabulary, loaded into the same tokenizer.

Four more stand to one side. `whole_words` makes each word a token, for chapter 3. `library` runs
the kinds of tokenizer that ours cannot, `counting` measures text with any kind, and `showing`
makes a token's spaces visible.
"""

from modelcall.tokens.pretrained import load_tokenizer
from modelcall.tokens.showing import show_spaces
from modelcall.tokens.tokenizer import Tokenizer
from modelcall.tokens.training import train_bpe

__all__ = ["Tokenizer", "load_tokenizer", "show_spaces", "train_bpe"]
