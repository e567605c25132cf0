from .comparison import comparison_text

__all__ = ["comparison_text"]
