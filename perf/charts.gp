# Draws speedup.svg, throughput.svg and latency.svg from figures.csv, in the current folder.
# `filch-perf --charts FOLDER` writes that file and runs this. A chart with no rows is skipped.
data = "figures.csv"
set datafile separator comma
set datafile columnheaders
set datafile missing NaN

# Each contestant keeps its colour and mark in every chart.
names = "filch classic mutex textbook thread tbb openmp glib libuv rayon tokio jdk-fj jdk-tpe"
colours = "#d6202a #ff8c1a #000000 #8c8c8c #b8a060 #1f6fc4 #17a8c0 #2e9e44 #7fb800 #8c4b2b #9350c8 #d6409f #3b3b98"
marks = "7 7 5 4 2 9 8 11 10 13 12 15 14"
do for [i = 1:words(names)] {
    set style line i linecolor rgb word(colours, i) pointtype int(word(marks, i)) \
        pointsize 0.75 linewidth (i <= 2 ? 2.5 : 1.3)
}
played_by(i) = strcol("contestant") eq word(names, i)
set border 3 linecolor "#808080"
set tics nomirror textcolor "black"
set grid linecolor "#dddddd" linetype 1
set key outside right top reverse Left samplen 1
svg(width, height) = sprintf("set terminal svg size %d,%d font 'sans-serif,13' noenhanced background 'white'", width, height)

# ---- How many times faster filch is than each peer, a line for each workload ----

headline(unused) = strstrt(" core parallel executor jobs ", " ".strcol("part")." ") \
    && strcol("unit")[1:2] eq "ns"
array line_of[256]
lines = 0
stats data using (headline(0) && played_by(1) ? (lines = lines + 1, line_of[int(column("cell")) + 1] = lines) : 0) nooutput
line(unused) = line_of[int(column("cell")) + 1]
# The settings tell apart the cells that share a name.
after(text, name) = strstrt(text, name) ? word(text[strstrt(text, name) + strlen(name):], 1) : ""
workload(name, settings) = name.(after(settings, "producers=") ne "" ? ", ".after(settings, "producers=")." producers" \
    : after(settings, "workers=") eq "1" ? ", 1 worker" : "")

if (lines > 0) {
    eval svg(900, 130 + (lines > 11 ? lines : 11) * 24)
    set output "speedup.svg"
    set title "How many times faster filch is than each peer"
    set xlabel "peer's time / filch's time: filch wins to the right of the red line"
    set logscale x
    set autoscale xfix
    set offsets graph 0.02, graph 0.02, 0, 0
    set xtics ("0.1x" 0.1, "0.5x" 0.5, "1x" 1, "2x" 2, "4x" 4, "10x" 10, "30x" 30, "100x" 100, "300x" 300, "1000x" 1000)
    set xrange [*:*]
    set yrange [lines + 0.7:0.3]
    set arrow 1 from 1, graph 0 to 1, graph 1 nohead linestyle 1
    plot data using (1):(headline(0) && played_by(1) ? line(0) : NaN) \
            :ytic(headline(0) && played_by(1) ? workload(strcol("workload"), strcol("settings")) : NaN) with dots notitle, \
        for [i = 3:words(names)] data \
            using (headline(0) && played_by(i) && column("vs_filch") > 0 ? 1 / column("vs_filch") : NaN) \
            :(headline(0) && column("vs_filch") > 0 ? line(0) : NaN) with points linestyle i title word(names, i)
    unset arrow 1
    unset offsets
    print "Drew speedup.svg"
}

# ---- Throughput against task length ----

by_length(unused) = strcol("workload") eq "task-length"
set autoscale # or stats would see only what is in range
unset logscale
stats data using (by_length(0)) nooutput
if (STATS_sum > 0) {
    eval svg(900, 520)
    set output "throughput.svg"
    set title "Throughput against task length, from one outside thread"
    set xlabel "work in each task"
    set ylabel "tasks per second"
    set logscale xy
    empty = 10 # where tasks of no length go on a logarithmic axis
    set xrange [empty / 1.3:130000]
    set xtics ("none" empty, "100 ns" 1e2, "1 µs" 1e3, "10 µs" 1e4, "100 µs" 1e5)
    set yrange [*:*]
    set ytics 10 format "%.0s%c"
    swept = "13 12 11 10 9 8 6 3 2 1" # filch last, so that it is on top
    set key invert
    plot for [each in swept] data \
        using (column("task_ns") > 0 ? column("task_ns") : empty) \
        :(by_length(0) && played_by(int(each)) ? 1e9 / column("median") : NaN) \
        with linespoints linestyle int(each) title word(names, int(each))
    unset ylabel
    set key noinvert
    print "Drew throughput.svg"
}

# ---- Latency percentiles, a panel for each load ----

loads = "light medium heavy"
under(load) = strcol("workload") eq load."-load"
set autoscale
unset logscale
stats data using (under("light") || under("medium") || under("heavy")) nooutput
if (STATS_sum > 0) {
    eval svg(1000, 440)
    set output "latency.svg"
    queued = "1 2 3 4 6 8 9 10 11 12 13"
    place(unused) = sum [k = 1:words(queued)] (played_by(int(word(queued, k))) ? k : 0)
    at(load, name) = under(load) && place(0) > 0 ? column(name) : NaN
    unset xlabel
    set logscale x
    set xrange [100:2e7]
    set xtics ("1 µs" 1e3, "" 1e4, "100 µs" 1e5, "" 1e6, "10 ms" 1e7)
    set yrange [words(queued) + 0.6:0.4]
    set key at screen 0.55, screen 0.03 center center horizontal
    set multiplot layout 1, 3 margins 0.09, 0.97, 0.14, 0.84 spacing 0.03 \
        title "From submit to start, with tasks arriving on a timetable; less is better"
    do for [load in loads] {
        set title load." load"
        set ytics ("" 1)
        do for [k = 1:words(queued)] {
            set ytics add ((load eq "light" ? word(names, int(word(queued, k))) : "") k)
        }
        plot data using (at(load, "median")):(place(0)):(column("p999") - column("median")):(0) \
                with vectors nohead linecolor "#a0a0a0" notitle, \
            data using (at(load, "median")):(place(0)) with points pointtype 7 pointsize 0.7 linecolor "#1f6fc4" title "p50", \
            data using (at(load, "p99")):(place(0)) with points pointtype 13 pointsize 0.8 linecolor "#ff8c1a" title "p99", \
            data using (at(load, "p999")):(place(0)) with points pointtype 2 pointsize 0.7 linewidth 1.5 linecolor "#d6202a" title "p99.9"
        unset key
    }
    unset multiplot
    print "Drew latency.svg"
}
