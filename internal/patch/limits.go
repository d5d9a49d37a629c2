package patch

const (
	// MaxFileSize is the most bytes in a changed file, before or after.
	MaxFileSize = 1 << 20
	// MaxPatchSize is the most bytes in all written and deleted files together.
	// In base64 that is 2.8 MB, which leaves room for the rest of a proposal in
	// the 4 MB that Azure DevOps Server allows an attachment.
	MaxPatchSize = 2 << 20
	// MaxFiles is the most paths in a patch. A rename has two.
	MaxFiles = 200
	// MaxEdits is the most edits that [Apply] takes at once.
	MaxEdits = 500
	// MaxPathLength is the most bytes in a path.
	MaxPathLength = 1000
)
