"""What each type of provider fills in. A preset is only a start: every field can be changed."""

from urllib.parse import urlsplit

from citewell_core.providers.records import ProviderType
from citewell_core.schema import Schema

DEFAULT_CONTEXT_TOKENS = 32_000
DEFAULT_TIMEOUT_SECONDS = 120


class Preset(Schema):
    type: ProviderType
    label: str
    base_url: str = ""
    model: str = ""
    context_tokens: int = 128_000
    needs_key: bool = True
    hint: str = ""


PRESETS = {
    preset.type: preset
    for preset in (
        Preset(
            type=ProviderType.OPENAI,
            label="OpenAI",
            base_url="https://api.openai.com/v1",
            model="gpt-5.5",
        ),
        Preset(
            type=ProviderType.AZURE,
            label="Azure OpenAI",
            hint="The address is https://RESOURCE.openai.azure.com; the model is your deployment.",
        ),
        Preset(
            type=ProviderType.DEEPSEEK,
            label="DeepSeek",
            base_url="https://api.deepseek.com/v1",
            model="deepseek-flash",
        ),
        Preset(
            type=ProviderType.QWEN,
            label="Qwen (DashScope)",
            base_url="https://dashscope.aliyuncs.com/compatible-mode/v1",
            model="qwen-plus",
        ),
        Preset(
            type=ProviderType.ZHIPU,
            label="Zhipu GLM",
            base_url="https://open.bigmodel.cn/api/paas/v4",
            model="glm-4-flash",
        ),
        Preset(
            type=ProviderType.OLLAMA,
            label="Ollama",
            base_url="http://localhost:11434/v1",
            context_tokens=4096,
            needs_key=False,
            hint="Any model gives cited answers. One that calls tools can also run the platform, "
            "and does so best with OLLAMA_CONTEXT_LENGTH at 16384 or more.",
        ),
        Preset(
            type=ProviderType.CUSTOM,
            label="Custom",
            context_tokens=DEFAULT_CONTEXT_TOKENS,
            needs_key=False,
            hint="Any OpenAI-compatible server, such as llama.cpp. Most addresses end in /v1.",
        ),
    )
}


def preset_at(base_url: str) -> Preset:
    """The preset that an address belongs to, judged by its host, or by Ollama's port."""
    address = urlsplit(base_url)
    for preset in PRESETS.values():
        known = urlsplit(preset.base_url)
        if address.port == known.port if known.port else address.hostname == known.hostname:
            return preset
    return PRESETS[ProviderType.CUSTOM]
