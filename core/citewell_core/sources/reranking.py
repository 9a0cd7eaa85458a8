"""The reranker of this process."""

import logging

from citewell_core.installation import Installation
from citewell_knowledge.errors import KnowledgeError
from citewell_knowledge.reranker import DEFAULT_RERANKER, Reranker, load_reranker

logger = logging.getLogger(__name__)


def reranker(installation: Installation) -> Reranker | None:
    """For `Installation.shared`. A machine that cannot download the default still searches."""
    if chosen := installation.settings.reranker_model:
        return load_reranker(chosen)
    try:
        return load_reranker(DEFAULT_RERANKER)
    except KnowledgeError as error:
        logger.warning("Searches are not reranked until the next start. %s", error)
        return None
