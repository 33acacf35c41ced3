# Turns the comments of the public headers into man pages.
#
#     awk -v out=FOLDER -v version=VERSION -f generate.awk HEADER...
#
# FOLDER/man3 and FOLDER/man7 must exist. A comment that opens with /** makes a page for the
# declaration after it. It holds, with blank lines between them:
#
#   - a summary of one sentence;
#   - paragraphs, of which one that starts with "Word:" opens a section of that name;
#   - code, indented by four spaces;
#   - straight after a paragraph, items: "  TERM  text", whose further lines are indented more.
#
# Such a comment on a header's first line makes an overview in section 7, with an index. Its
# summary reads "page-name: what it is".

FNR == 1 {
    header = FILENAME ~ /executor\.h$/ ? "executor.h" : "filch.h"
    topic = ""
    if ($0 ~ /^\/\* .* \*\/$/) {
        topic = substr($0, 4, length($0) - 6)
        sub(/\.( .*)?$/, "", topic)
    }
}

/^\/\*\*$/ {
    pages++
    section[pages] = FNR == 1 ? 7 : 3
    header_of[pages] = header
    topic_of[pages] = topic
    state = "summary"
    next
}

state == "summary" || state == "comment" {
    read_comment($0)
    next
}

state == "declaration" && !/^#/ {
    read_declaration($0)
}

END {
    if (failed)
        exit 1
    for (page = 1; page <= pages; page++)
        write_page(page)
}

# ---- Reading ----

function read_comment(line) {
    if (line == " */") {
        state = "declaration"
        if (section[pages] == 7) {
            name_page(substr(summary[pages], 1, index(summary[pages], ":") - 1))
            sub(/^[^:]*: /, "", summary[pages])
        }
        return
    }
    line = substr(line, 4)
    if (state == "comment")
        body[pages, ++body_lines[pages]] = line
    else if (line == "")
        state = "comment"
    else
        summary[pages] = summary[pages] (summary[pages] == "" ? "" : " ") line
}

function read_declaration(line,    text) {
    text = declaration[pages] line
    if (text ~ /^typedef/ ? line !~ /^[^ ].*;$/ : line !~ /[;{]$/) {
        declaration[pages] = text "\n"
        return
    }
    if (text ~ /^typedef[^{]*\(\*/)
        match(text, /filch_[a-z_]+\)/)
    else if (text ~ /^typedef/)
        match(text, /filch_[a-z_]+;$/)
    else
        match(text, /filch_[a-z_]+\(/)
    name_page(substr(text, RSTART, RLENGTH - 1))
    declaration[pages] = text ~ /^typedef/ ? text : prototype(text)
}

function name_page(word) {
    if (word == "") {
        print FILENAME ":" FNR ": the comment before this names nothing" > "/dev/stderr"
        failed = 1
    }
    name[pages] = word
    section_of[word] = section[pages]
    state = ""
}

# A function's declaration without its macros, wrapped between parameters to fit a page.
function prototype(text,    pieces, count, i, depth, piece, line, done) {
    gsub(/[ \n]+/, " ", text)
    while (sub(/^(FILCH_[A-Z_]+|static|inline|extern) /, "", text))
        continue
    sub(/ ?[;{]$/, ";", text)
    count = split(text, pieces, ", ")
    for (i = 1; i <= count; i++) {
        piece = piece pieces[i] (i < count ? ", " : "")
        depth += gsub(/\(/, "", pieces[i]) - gsub(/\)/, "", pieces[i])
        if (depth > 1)
            continue
        if (line != "" && length(line piece) > 71) {
            done = done substr(line, 1, length(line) - 1) "\n"
            line = "    "
        }
        line = line piece
        piece = ""
    }
    return done line
}

# ---- Writing ----

function emit(text) {
    print text > file
}

function escape(text,    pieces, count, i) {
    count = split(text, pieces, /\\/)
    text = pieces[1]
    for (i = 2; i <= count; i++)
        text = text "\\e" pieces[i]
    return text ~ /^[.']/ ? "\\&" text : text
}

# Hyphens as minus signs, which can be pasted into a program.
function literal(text) {
    text = escape(text)
    gsub(/-/, "\\\\-", text)
    return text
}

# Sets constants, calls and types in bold, and notes the pages that they refer to.
function prose(text,    done, word, is_call) {
    text = escape(text)
    while (match(text, /-E[A-Z]+|FILCH_[A-Z_]+|[a-z_]+\(\)|filch_[a-z_]+/)) {
        done = done substr(text, 1, RSTART - 1)
        word = substr(text, RSTART, RLENGTH)
        text = substr(text, RSTART + RLENGTH)
        is_call = sub(/\(\)$/, "", word)
        if (word in section_of || (is_call && word ~ /^filch_/))
            refer_to(word, 3)
        done = done "\\fB" literal(word) "\\fP" (is_call ? "()" : "")
    }
    return done text
}

function refer_to(word, number) {
    if ((file, word) in referred)
        return
    referred[file, word] = 1
    references = references (references == "" ? "" : ",\n") ".BR " literal(word) " (" number ")"
}

function tagline(page,    text) {
    text = summary[page]
    sub(/\.$/, "", text)
    return escape(tolower(substr(text, 1, 1)) substr(text, 2))
}

function write_synopsis(page,    lines, count, i) {
    emit(".SH SYNOPSIS\n.nf\n.B #include <filch/" header_of[page] ">")
    count = split(declaration[page], lines, "\n")
    for (i = 1; i <= count; i++)
        emit((i == 1 ? ".PP\n" : "") literal(lines[i]))
    emit(".fi\n.PP\nCompile and link with \\fBpkg\\-config \\-\\-cflags \\-\\-libs filch\\fP.")
}

function write_text(line, opens_paragraph,    title) {
    if (opens_paragraph && match(line, /^[A-Z][a-z]+: /)) {
        title = toupper(substr(line, 1, RLENGTH - 2))
        line = substr(line, RLENGTH + 1)
        emit(".SH " (title == "RETURNS" ? "RETURN VALUE" : title))
    } else if (opens_paragraph) {
        emit(".PP")
    } else if (line ~ /^  [^ ]/) {
        match(line, /^  [^ ]+ +/)
        title = substr(line, 3, RLENGTH - 2)
        line = substr(line, RLENGTH + 1)
        sub(/ +$/, "", title)
        emit(".TP\n.B " literal(title))
    }
    sub(/^ +/, "", line)
    emit(prose(line))
}

function write_body(page,    i, line, after_blank, in_code) {
    emit(".SH DESCRIPTION")
    if (section[page] == 3)
        emit(prose(summary[page]))
    after_blank = section[page] == 3
    for (i = 1; i <= body_lines[page]; i++) {
        line = body[page, i]
        if (line == "") {
            after_blank = 1
            continue
        }
        if (line ~ /^    / && (in_code || after_blank)) {
            emit((after_blank ? ".PP\n" : "") (in_code ? "" : ".EX\n") literal(line))
            in_code = 1
        } else {
            if (in_code)
                emit(".EE")
            in_code = 0
            write_text(line, after_blank)
        }
        after_blank = 0
    }
    if (in_code)
        emit(".EE")
}

function write_index(overview,    page, heading) {
    emit(".SH INDEX")
    for (page = 1; page <= pages; page++) {
        if (section[page] != 3 || header_of[page] != header_of[overview])
            continue
        if (topic_of[page] != heading)
            emit(".SS " escape(heading = topic_of[page]))
        emit(".TP\n.BR " name[page] " (3)\n" escape(summary[page]))
    }
}

function write_page(page,    other) {
    file = out "/man" section[page] "/" name[page] "." section[page]
    referred[file, name[page]] = 1
    references = ""

    emit(".\\\" Generated from the comments of filch's headers.")
    emit(".TH " name[page] " " section[page] " \"\" \"filch " version "\" \"filch manual\"")
    emit(".nh\n.ad l\n.SH NAME\n" literal(name[page]) " \\- " tagline(page))
    write_synopsis(page)
    write_body(page)
    if (section[page] == 7)
        write_index(page)
    for (other = 1; other <= pages; other++)
        if (section[other] == 7 && (section[page] == 7 || name[other] == "filch" ||
                                    header_of[other] == header_of[page]))
            refer_to(name[other], 7)
    emit(".SH SEE ALSO\n" references)
    close(file)
}
