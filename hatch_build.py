"""Gives the package its dependencies, which are listed in pyproject.toml."""

import sys
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.tags import platform_tags


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        """No marker can tell musl or an old glibc, so the system that builds the package is asked."""
        has_build = sys.platform != "linux" or any(
            tag in self.config["onnxruntime"] for tag in platform_tags()
        )
        wanted = self.config["dependencies"]
        metadata["dependencies"] = [
            each for each in wanted if has_build or not each.startswith("onnxruntime")
        ]
