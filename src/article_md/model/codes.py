"""What each error and warning code means, and which warnings put a document in doubt."""

ERRORS = {
    "invalid_json": "The file is empty or is not JSON.",
    "not_an_object": "The file's root is an array or a plain value.",
    "batch_file": "The file holds many articles.",
    "invalid_extractor": "The file selects no extractor, or an unknown one.",
    "missing_block": "The file lacks the selected extractor's result.",
    "empty_body": "The selected extractor has no usable body.",
    "stub_body": "The selected body is a fraction of the text that the other two share.",
    "missing_title": "No source has a valid title.",
    "missing_url": "No source has a valid address.",
    "too_large": "The file is too large, or its body would swell beyond use.",
    "too_deep": "The HTML or JSON is nested too deeply.",
    "output_collision": "Another file has the document's name.",
    "excluded": "The site rules exclude the article or its host.",
    "dismissed": "The site rules set this crawl aside.",
    "shrunk_recrawl": "The input now gives much less text than its document has.",
    "doubtful_recrawl": "The input now gives a doubtful body, and its document is sound.",
    "older_recrawl": "The input is now an older crawl than its document's.",
    "output_edited": "The document was edited by hand, and its input or rules have changed since.",
    "output_taken": "Another article, or somebody's own file, has the document's name.",
    "input_not_found": "There is no such file.",
    "unreadable": "The file cannot be read.",
    "write_error": "The document cannot be written.",
    "timeout": "The conversion took too long.",
    "worker_died": "The file killed a worker on every try.",
    "template_error": "The template failed on the article.",
    "internal_error": "article-md met a fault of its own.",
}
# The warnings that only the archive can give.
FROM_OTHER_CRAWLS = {
    "shared_address": "Another article has the same address, so both stay.",
    "later_crawl_differs": "A later crawl says something else in far fewer words.",
}
# A person should look at a document that has one of these.
DOUBTS = {
    "doubtful_body": "The body may lack part of the article, or hold something else.",
    "short_body": "The body is under a quarter of the longest extraction.",
    "text_lost": "The rendered body lacks some of the source's words.",
    "plain_conversion": "The normal conversion did not hold, so the body has less formatting.",
    "content_dropped": "Something that Markdown cannot show, such as a canvas, was left out.",
    "list_changed": "A list's numbers or nesting differ from the source's.",
    "table_changed": "A table's cells differ from the source's.",
    "link_changed": "A link differs from the source's.",
    "emphasis_changed": "Bold or italic text differs from the source's.",
    "doubtful_date": "Two sources of the date are more than a day apart.",
    **FROM_OTHER_CRAWLS,
}
NOTES = {
    "wrong_type": "A value had the wrong type, and was taken as absent.",
    "unparsed_date": "A date was passed over for its format.",
    "extractor_overridden": "The extractor asked for is not the one that the article selects.",
    "fallback_extractor": "The body came from another extractor.",
    "fallback_body": "The body came from the plain-text field.",
    "site_rule_dropped": "A site rule removed a paragraph.",
    "edited_output": "Somebody has edited the document, so it stays as it is.",
    "future_crawl_time": "The crawl's time is in the future, and was taken as absent.",
    "tidy_title_heading": "A repeat of the title was removed from the body.",
    "tidy_subtitle_repeat": "A subtitle that copies the body's opening was removed.",
    "tidy_top_image_repeat": "A repeat of the top image was removed from the body.",
    "tidy_image_repeat": "A repeated picture was removed.",
    "tidy_image_address": "A picture's relative address was resolved.",
    "tidy_tracking_pixel": "A tracking pixel was removed.",
    "tidy_link_tracking": "Tracking parameters were removed from a link.",
    "tidy_repeat": "A repeated paragraph, caption or heading was removed.",
    "tidy_label": "An advertisement marker, a control or a prompt to share was removed.",
    "tidy_related_link": "A “read also” line was removed.",
    "tidy_byline": "A line that repeats the authors or the date was removed.",
    "tidy_hidden_text": "Text that the page hides was removed.",
    "tidy_line_numbers": "Line numbers were removed from code.",
    "tidy_styles": "An inline style became formatting.",
    "tidy_caption_credit": "A caption was separated from its credit.",
    "tidy_ruby": "A ruby reading was put in brackets.",
    "tidy_glued_time": "A time was separated from the sentence that it opens.",
    "tidy_emoji": "An emoji drawn as a picture became its character.",
    "curate_extractor": "The evidence favoured another extractor's body.",
    "curate_blocks_dropped": "Blocks that are not the article were dropped.",
    "curate_blocks_added": "Blocks that the body lacked were added from another extractor.",
}
FIELD_NAMES = {
    "title": "title",
    "original_url": "address",
    "site_name": "site name",
    "subtitle": "subtitle",
    "authors": "author",
    "publish_date": "date",
    "categories": "categories",
    "tags": "tags",
    "keywords": "keywords",
    "language": "language",
    "top_image": "top image",
}
for _field, _name in FIELD_NAMES.items():
    NOTES[f"tidy_{_field}"] = f"Junk was removed from the {_name}."
    NOTES[f"curate_{_field}"] = f"The sources gave better support to another value for the {_name}."

MEANINGS = ERRORS | DOUBTS | NOTES
