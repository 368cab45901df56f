# Grades a class where bubblewrap cannot run. docs/grading.md gives the command.
FROM python:3.11-slim
COPY pyproject.toml README.md LICENSE /root/book/
COPY lib /root/book/lib
COPY apps /root/book/apps
COPY exercises/checks /root/book/exercises/checks
COPY exercises/bank /root/book/exercises/bank
# Add here any other package that your students may import.
RUN pip install --no-cache-dir "/root/book[course]"
# Submissions run as other users, who can enter neither /root nor the book's checks and exam bank.
RUN chmod 700 /root $(python -c 'from prederr.course import sets; print(sets.BOOK_CHECKS, sets.BOOK_BANK)')
WORKDIR /root/course
ENTRYPOINT ["prederr", "grade", "--container"]
