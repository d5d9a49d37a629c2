package gitrepo

import (
	"strings"
	"unicode"
)

// isSafePath reports whether a checkout on any system keeps path inside its
// work tree and out of .git.
func isSafePath(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if strings.Trim(name, ". ") == "" || strings.Contains(name, `\`) || strings.ContainsFunc(name, unicode.IsControl) || isGitDir(name) {
			return false
		}
	}
	return true
}

// isGitDir reports whether some file system takes name for .git. HFS+ ignores
// invisible characters; NTFS ignores a stream's name and trailing dots and
// spaces, and knows the short name GIT~1.
func isGitDir(name string) bool {
	name = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
	name, _, _ = strings.Cut(name, ":")
	name = strings.TrimRight(name, ". ")
	return strings.EqualFold(name, ".git") || strings.EqualFold(name, "git~1")
}

// branchesClash reports whether two different branches cannot both exist: one is
// a folder of the other, or a checkout on Windows could not tell them apart.
func branchesClash(a, b string) bool {
	if a == b {
		return false
	}
	a, b = strings.ToLower(a)+"/", strings.ToLower(b)+"/"
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}
