#include "cli/attach_reply.h"

#include <limits.h>

static bool take_prefix(struct text *rest, const char *prefix) {
    if (!text_starts_with(*rest, prefix))
        return false;
    *rest = text_from(*rest, strlen(prefix));
    return true;
}

static bool take_number_line(struct text *rest, int *number) {
    bool negative = take_prefix(rest, "-");
    int64_t value = 0;
    size_t digits = 0;
    for (; digits < rest->length && rest->bytes[digits] >= '0' && rest->bytes[digits] <= '9'; digits++) {
        value = value * 10 + (rest->bytes[digits] - '0');
        if (value > INT_MAX)
            return false;
    }
    *number = (int)(negative ? -value : value);
    *rest = text_from(*rest, digits);
    return digits > 0 && take_prefix(rest, "\n");
}

/* The first line is the JVM's own result. From JDK 21 it is 0 even when the library could not be loaded. */
bool attach_reply_parse(struct text bytes, struct attach_reply *reply) {
    *reply = (struct attach_reply){.message = text_of("")};
    int result;
    if (!take_number_line(&bytes, &result))
        return false;
    struct text rest = bytes;
    bool announces_code = take_prefix(&rest, "return code: "); /* JDK 8 sends the bare number */
    reply->agent_ran = result == 0 && take_number_line(&rest, &reply->agent_code);
    if (reply->agent_ran)
        return true;
    reply->message = text_trim(bytes);
    return result != 0 || (!announces_code && reply->message.length > 0);
}

bool attach_reply_split(struct text file, struct text *messages, struct text *answer) {
    if (file.length == 0)
        return false;
    *answer = file;
    *messages = text_cut(answer, '\0');
    return messages->length < file.length;
}
