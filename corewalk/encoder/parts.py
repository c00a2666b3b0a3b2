"""What a model holds of an encoder: its name, and the heads that were trained on it."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from propcache.api import cached_property

from corewalk.core.exceptions import CorewalkError
from corewalk.core.pairs import PairFeatures
from corewalk.core.progress import Listener
from corewalk.encoder import source
from corewalk.encoder.terms import Terms, Texts
from corewalk.text.document import Document, Span

if TYPE_CHECKING:
    from corewalk.encoder.networks import Networks


@dataclass(frozen=True, eq=False)
class EncoderParts:
    """Attributes:
    name: the encoder, on Hugging Face or as a folder.
    heads: the heads and the finder, as the bytes of a safetensors file. None before training.
    texts: the texts that the heads were trained on.
    """

    name: str = source.DEFAULT
    heads: bytes | None = None
    texts: Texts = ()

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.name, self.texts)).encode() + (self.heads or b"")).hexdigest()

    def trained(
        self,
        documents: Sequence[Document],
        plain_pairs: Callable[[Document], PairFeatures],
        seed: int,
        progress: Listener | None,
    ) -> "EncoderParts":
        """Train the heads and the finder. Asking to train counts as agreeing to load the encoder."""
        source.require_torch("training an encoder's heads")
        source.fetch(self.name)
        from corewalk.encoder.training.networks import train_networks

        return EncoderParts(self.name, *train_networks(self.name, documents, plain_pairs, seed, progress))

    def terms(self, document: Document, progress: Listener | None = None) -> Terms:
        return self._networks().terms(document, self.texts, progress)

    def find_mentions(
        self,
        sentences: Sequence[Sequence[str]],
        style: str,
        labels: Sequence[Span],
        progress: Listener,
    ) -> Iterator[Span]:
        return self._networks().find_mentions(sentences, style, labels, progress)

    def _networks(self) -> "Networks":
        if self.heads is None:
            raise CorewalkError("the encoder features have no heads yet; train a model on them first")
        source.folder_of(self.name)
        from corewalk.encoder.networks import networks_of

        return networks_of(self.name, self.heads)
