"""The config that joins a vision tower to a decoder."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

from pydantic import ValidatorFunctionWrapHandler, field_validator, model_validator

from flopslib.architecture import Architecture, VisionTower
from flopslib.errors import InputError
from flopslib.families import family_of
from flopslib.families.base import Decoder, Family
from flopslib.families.keys import unknown_key

TIED = "tie_word_embeddings"


class VisionLanguage(Family):
    tied_by: ClassVar[Literal["outer", "text", "either"]] = "outer"
    """Which of the two configs decides whether the head is tied."""
    samples: ClassVar[dict[str, tuple[Any, ...]]] = {"text_config.hidden_size": (120,)}

    text_config: Decoder
    tie_word_embeddings: bool | None = False

    @model_validator(mode="before")
    @classmethod
    def _default_parts(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        parts = (name for name, field in cls.model_fields.items() if field.is_required())
        defaults = {part: cls.absent(part, values) for part in parts if values.get(part) is None}
        if "num_hidden_layers" in values and defaults.get("text_config") == {}:
            # `transformers` would ignore them, and build its default decoder.
            raise ValueError("This model type reads the decoder's keys from text_config only, and there is none")
        return {**values, **defaults}

    @classmethod
    def absent(cls, part: str, outer: Mapping[str, Any]) -> Mapping[str, Any]:
        """What stands in for a part that the config leaves out."""
        return {}

    def tower(self) -> VisionTower | None:
        raise NotImplementedError

    def edited(self, edits: Mapping[str, Any]) -> Self:
        """The decoder's keys may be given at the top, so that one edit fits text and vision models alike."""
        own_keys, text_keys = self.known_keys(), self.text_config.editable()
        for key in edits.keys() - own_keys - text_keys.keys():
            raise unknown_key(key, own_keys | self.text_config.known_keys())
        nested = edits.get("text_config") or {}
        if not isinstance(nested, Mapping):
            raise InputError(f"text_config must hold keys, not {nested!r:.80}.")
        text = {key: value for key, value in edits.items() if key in text_keys} | dict(nested)
        own = {key: value for key, value in edits.items() if key in own_keys}
        # A part that the edit adds starts from its defaults, so that its keys are checked too.
        added: dict[str, Any] = {
            key: {} for key, value in own.items() if isinstance(value, Mapping) and getattr(self, key) is None
        }
        start = super().edited(added) if added else self
        return Family.edited(start, own | {"text_config": text} | ({TIED: text[TIED]} if TIED in text else {}))

    def is_tied(self) -> bool | None:
        outer, inner = self.tie_word_embeddings, self.text_config.tie_word_embeddings
        return {"outer": outer, "text": inner, "either": outer or inner}[self.tied_by]

    def architecture(self) -> Architecture:
        return replace(self.text_config.model_copy(update={TIED: self.is_tied()}).architecture(), vision=self.tower())


class AnyDecoder(VisionLanguage):
    """Its `text_config` may name another model type than the usual one."""

    renamed_types: ClassVar[dict[str, str]] = {}

    @field_validator("text_config", mode="wrap")
    @classmethod
    def _by_model_type(cls, values: Any, usual: ValidatorFunctionWrapHandler) -> Any:
        if isinstance(values, Decoder):
            return values
        if not (isinstance(values, Mapping) and (model_type := str(values.get("model_type") or ""))):
            return usual(values)
        family = family_of(cls.renamed_types.get(model_type, model_type))
        if not issubclass(family, Decoder):
            raise ValueError(f"{model_type} is no text decoder")
        return family.model_validate(values)
