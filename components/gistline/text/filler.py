"""Words that say nothing of a text's subject, and that only topics leave out."""

FILLER = {
    "en": """
        able absolutely actually ago ain't aint amp apparently aren arent basically came cant
        certainly clearly come completely couldn couldnt currently definitely didn didnt doesn
        doesnt don dont especially etc exactly extremely fairly far feel finally find gone gonna
        good got gotta great guess guy happen haven havent hello hey hi http https im instead isn
        isnt ive kinda know let like likely literally little ll lol look lot maybe mean need nice
        non obviously oh ok okay omg overall pls plz possibly pretty probably recently right rt
        said simply soon sort stuff sure tell thank thanks thats theyre thing think today totally
        tried truly try ur use usually ve wanna want wasn wasnt way went wo wont wouldn wouldnt
        www yeah yes yesterday youre
    """,
    "ja": """
        しょう
        あまり ありがとう ありました あります ありません いただき かなり ください くらい ぐらい
        けれど こちら ござい しかし すごく ぜひ そして たいへん ちょっと ですが という として
        とっても とても なのか なので について やっぱり やはり 一 下さい 下さり 中 事 人 今回 他
        何 全く 全て 出来 出来ました 出来る 多い 多く 大 大変 少々 少し 思い 思いました 思います
        思いません 思う 感 感じ 感じました 方 方々 是非 時 有り 本当 気 無い 特に 的 目 私 等 良い
        際 非常 頂き 頂きました
    """,
    "ko": """
        가장 갑자기 같이 건가 건지 걸까 것도 결국 계속 그게 그냥 그래도 그런 그렇게 근데 나는 나도
        나를 나만 나한테 내가 내게 너무 네가 다른 다시 되는 드디어 때문 또한 많이 맨날 먼저 무슨
        뭐가 벌써 별로 아닌 아예 아직 안돼 안해 않는 어디 어때 어떡 어떤 어떻게 어제 언제 얼마나
        엄청 없는 역시 오늘 완전 요즘 우리 이게 이런 이렇게 이상 이제 이젠 있는 있을 자꾸 저는
        정말 제가 제일 조금 좋을 지금 진짜 하고 하는 하면 하지 할까 항상 해도 해서 해야
    """,
    "th": """
        กก กี่ พี่
        กว่า กัน กับ กู ก็ ของ คน ครับ คะ คับ คือ ค่ะ ค่า ค้า จะ จาก จ้ะ จ้า จ้าา ชอบ ดิ ดี ดู
        ด้วย ตอน ตัว ต้อง ถ้า ทำ ทำไม ที่ ทุก นะ นะคะ นั้น นี่ นี้ น่ะ ป่ะ ผม มัน มั้ย มา มาก มากๆ
        มี มึง ยัง ละ ล่ะ ว่า สิ หนู หรอ หรือ อยาก อยู่ อะ อะไร อัน อี อีก อ่ะ เขา เค้า เดิม เนี่ย
        เป็น เพราะ เรา เลย เหมือน เหรอ แค่ แต่ แบบ แม่ง และ แล้ว แหละ ใน ให้ ได้ ไป ไม่ ไม่มี
        ไม่ได้ ไหม
    """,
    "vi": """
        bạn bị cho chưa chẳng cung các cái còn có cũng của dc em hông hơi k kg khi khong khá không
        kia ko la lun luôn là lại lắm mn mà mình mấy một nha nhe nhung nhé như nhưng những này nên
        nếu nữa ok oke quá rat rất rồi so sẽ thi thì thôi thấy thế tôi từ vs và vì vẫn vậy với à
        đang đc đi đã đó được đấy ơi ạ ở
    """,
    "zh": """
        一下 一个 一家 一次 一点 不错 中 做 元 前 后 地方 太 好 实在 年 应该 很好 总体 想 感觉 找
        挺 挺好 日 时 月 有些 有点 来说 比较 没什么 点 特别 真的 知道 算 觉得 说 还会 还好 还是
        还算 还行 这家 里 问 非常
    """,
}
"""By language. A word also stands for the forms that have it as their lemma."""

SUBJECT_WORDS = {"en": "amount bottom call empty front name top"}
"""Words on spaCy's stop list that may well be what a text is about, as in "top up"."""
