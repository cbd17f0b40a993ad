from lprbench.models.architectures import catalogue_names
from lprbench.models.readers import READERS

# Without the Korean minis, which are the same networks as their Latin twins.
SMALL_READERS = [n for n in catalogue_names() if n.endswith("-mini") or n.startswith("strided-")]
SMALL_TEXT_READERS = [name for name in SMALL_READERS if name in READERS]
