"""Names the classifiers. The command line, Python, the configs and spaCy's factories read this."""

from gistline.models.bilstm.spec import BiLstmSpec
from gistline.models.encoder.spec import EncoderSpec, TransformerSpec
from gistline.models.ngrams.spec import NgramSpec
from gistline.models.spec import ClassifierSpec
from gistline.models.vectors.spec import VectorSpec

DEFAULT = "ngrams"
CLASSIFIERS: dict[str, type[ClassifierSpec]] = {
    "ngrams": NgramSpec,
    "vectors": VectorSpec,
    "bilstm": BiLstmSpec,
    "encoder": EncoderSpec,
    "transformer": TransformerSpec,
}
