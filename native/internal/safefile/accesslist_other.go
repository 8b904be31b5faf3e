//go:build !linux && !windows

package safefile

import "os"

func copyAccessList(*os.File, string) {}
