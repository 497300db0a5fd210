// Command run calls package width, as "run prepare SIZE" or "run FEATURE DIMS".
package main

import (
	"log"
	"os"
	"strconv"

	"github.com/vv/vv/bench/width"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: run prepare SIZE | run FEATURE DIMS")
	}
	n, err := strconv.Atoi(os.Args[2])
	if err == nil && os.Args[1] == "prepare" {
		err = width.Prepare(n)
	} else if err == nil {
		width.Run(os.Args[1], n)
	}
	if err != nil {
		log.Fatal(err)
	}
}
