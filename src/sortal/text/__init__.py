"""The one tokeniser, and what works on its words: function words, stems and tags."""
