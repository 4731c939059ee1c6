# Part of the Gradescope autograder's setup.sh. Ubuntu 22.04's own Racket, 8.2, is too old.
if ! command -v racket > /dev/null; then
    apt_install ca-certificates curl libcairo2 libpangocairo-1.0-0 libjpeg-dev libpng-dev
    installer=$(mktemp)
    curl --fail --silent --show-error --location --output "$installer" \
        "https://download.racket-lang.org/installers/8.14/racket-8.14-$(uname -m)-linux-cs.sh"
    sh "$installer" --in-place --dest /opt/racket
    rm "$installer"
fi
